cmake_minimum_required(VERSION 3.21)
project(abilium_hosts LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The linter takes an imported target's headers for the system's otherwise, and passes over them.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
# A fused multiply-add would put the units elsewhere than Rust does.
add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)

find_package(abilium REQUIRED)
link_libraries(abilium::abilium)

add_executable(fight src/fight.cpp)
add_executable(horde src/horde.cpp)
