include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(ABILIUM_CARGO_PROFILE release CACHE STRING "The cargo profile: release, quick or dev")
set(ABILIUM_CARGO_TARGET "" CACHE STRING "A Rust target triple, when cross-compiling")
set(ABILIUM_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(ABILIUM_INSTALL "Install the libraries, the header and a CMake package" ${PROJECT_IS_TOP_LEVEL})
option(ABILIUM_BUILD_TESTS "Build the tests of the C API" OFF)
find_program(ABILIUM_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

set(cargo_options --locked --package abilium-capi --profile ${ABILIUM_CARGO_PROFILE}
    --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --target-dir "${ABILIUM_CARGO_TARGET_DIR}")
set(built "${ABILIUM_CARGO_TARGET_DIR}")
if(ABILIUM_CARGO_TARGET)
  list(APPEND cargo_options --target ${ABILIUM_CARGO_TARGET})
  string(APPEND built "/${ABILIUM_CARGO_TARGET}")
endif()
if(ABILIUM_CARGO_PROFILE STREQUAL "dev")
  string(APPEND built "/debug")
else()
  string(APPEND built "/${ABILIUM_CARGO_PROFILE}")
endif()

include(cmake/abilium-targets.cmake)

# Cargo gives a shared library no name of its own, and programs would then keep its build path.
if(APPLE)
  set(rustc_options -Clink-arg=-Wl,-install_name,@rpath/${ABILIUM_SHARED_FILE})
elseif(NOT WIN32)
  set(rustc_options -Clink-arg=-Wl,-soname,${ABILIUM_SHARED_FILE})
endif()

set(libraries ${ABILIUM_STATIC_FILE} ${ABILIUM_SHARED_FILE} ${ABILIUM_IMPORT_FILE})
list(TRANSFORM libraries PREPEND "${built}/")
add_custom_target(abilium_cargo ALL
  COMMAND "${ABILIUM_CARGO}" rustc ${cargo_options} --lib --crate-type staticlib,cdylib -- ${rustc_options}
  BYPRODUCTS ${libraries}
  USES_TERMINAL VERBATIM)

abilium_import_targets("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)
add_dependencies(abilium::static abilium_cargo)
add_dependencies(abilium::shared abilium_cargo)

if(ABILIUM_INSTALL)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/abilium")
  if(WIN32)
    set(shared_dir "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/${ABILIUM_IMPORT_FILE}" TYPE LIB)
  else()
    set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
  endif()
  configure_package_config_file(cmake/abilium-config.cmake.in abilium-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
  write_basic_package_version_file(abilium-config-version.cmake COMPATIBILITY SameMajorVersion)

  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES "${built}/${ABILIUM_STATIC_FILE}" TYPE LIB)
  install(PROGRAMS "${built}/${ABILIUM_SHARED_FILE}" DESTINATION "${shared_dir}")
  install(FILES cmake/abilium-targets.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/abilium-config.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/abilium-config-version.cmake"
    DESTINATION "${package_dir}")
endif()
