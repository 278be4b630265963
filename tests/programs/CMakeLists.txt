if(CMAKE_SYSTEM_NAME STREQUAL Emscripten)
  add_library(heddle_wasm_checks STATIC
    Check.cpp WasmChecks.cpp $<TARGET_OBJECTS:heddle_compiler_check_harness>)
  target_link_libraries(heddle_wasm_checks PRIVATE heddle_compiler_check_harness)
  set_target_properties(heddle_wasm_checks PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
  return()
endif()

add_library(heddle_checks STATIC Check.cpp CheckTraining.cpp)
target_link_libraries(heddle_checks PUBLIC heddle_compiler_check_harness nlohmann_json::nlohmann_json)

add_executable(heddle-run-checks RunChecks.cpp)
target_link_libraries(heddle-run-checks PRIVATE heddle_checks)
target_link_options(heddle-run-checks PRIVATE -static-libstdc++)
set_target_properties(heddle-run-checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BINARIES})
