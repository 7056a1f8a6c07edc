# Builds the C library with cargo. Link `abilium::abilium`; see docs/embedding-c.md.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = \"[0-9.]+\"$" LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(abilium VERSION ${version} LANGUAGES C)

add_subdirectory(capi)

if(ABILIUM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(capi/tests/c)
endif()
