cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES CXX)

# An installed Abilium if there is one, and otherwise this checkout.
find_package(abilium 0.1 QUIET)
if(NOT abilium_FOUND)
  add_subdirectory(../.. abilium)
endif()

add_executable(game game.cpp)
target_compile_features(game PRIVATE cxx_std_17)
target_link_libraries(game PRIVATE abilium::abilium)
