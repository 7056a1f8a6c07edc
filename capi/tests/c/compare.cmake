# Runs the fight in Rust, and in C on one thread and on three. All must print the same.
execute_process(
  COMMAND "${CARGO}" run --quiet --locked --package abilium-capi --example fight --target-dir "${TARGET_DIR}"
  OUTPUT_VARIABLE in_rust COMMAND_ERROR_IS_FATAL ANY)
message("Rust: ${in_rust}")
foreach(threads 1 3)
  execute_process(COMMAND "${FIGHT}" ${threads} OUTPUT_VARIABLE in_c COMMAND_ERROR_IS_FATAL ANY)
  if(NOT in_c STREQUAL in_rust)
    message(FATAL_ERROR "C on ${threads} threads: ${in_c}")
  endif()
endforeach()
