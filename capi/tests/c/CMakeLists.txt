# The tests are C99 programs, so that they use the header as a game does. Each runs under valgrind.
find_program(VALGRIND valgrind REQUIRED)

foreach(name callbacks commands composing console content events fight hosted hud links migrating misuse moving net net_misuse patch reads room saving scopes threads users)
  add_executable(${name} ${name}.c)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -pedantic -Werror)
  target_compile_definitions(${name} PRIVATE PACK_PATH="${CMAKE_CURRENT_SOURCE_DIR}/pack.toml"
                                             VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE abilium::shared m pthread)
  if(name STREQUAL "console")
    # It watches malloc itself, which valgrind would replace.
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    add_test(NAME ${name} COMMAND ${name})
  elseif(NOT name STREQUAL "fight")
    add_test(NAME ${name} COMMAND "${VALGRIND}" --quiet --error-exitcode=2 --leak-check=full --num-callers=30
             "--suppressions=${PROJECT_SOURCE_DIR}/capi/valgrind.supp" $<TARGET_FILE:${name}>)
  endif()
endforeach()

add_test(NAME fight
  COMMAND "${CMAKE_COMMAND}" "-DCARGO=${ABILIUM_CARGO}" "-DTARGET_DIR=${ABILIUM_CARGO_TARGET_DIR}"
          -DFIGHT=$<TARGET_FILE:fight> -P "${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
