# scripts/test installs this Python while the build runs, so it is not looked for here.
set(pytest ${HEDDLE_DEPS}/venv/bin/python -m pytest)

# A suite runs on one core, so the slowest files are suites of their own. The costliest start first.
set(aarch64 ${CMAKE_CURRENT_SOURCE_DIR}/test_aarch64.py)
set(transformers ${CMAKE_CURRENT_SOURCE_DIR}/test_against_transformers.py)
set(wasm ${CMAKE_CURRENT_SOURCE_DIR}/wasm)
set(windows ${CMAKE_CURRENT_SOURCE_DIR}/windows)
add_test(NAME end-to-end
  COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} --ignore=${aarch64} --ignore=${transformers}
          --ignore=${wasm} --ignore=${windows})
add_test(NAME end-to-end-aarch64 COMMAND ${pytest} ${aarch64})
add_test(NAME end-to-end-transformers COMMAND ${pytest} ${transformers})
set_tests_properties(end-to-end PROPERTIES COST 3)
set_tests_properties(end-to-end-aarch64 end-to-end-transformers PROPERTIES COST 1)
set_tests_properties(end-to-end end-to-end-aarch64 end-to-end-transformers PROPERTIES
  ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}"
  TIMEOUT 2400)

if(HEDDLE_WINDOWS)
  add_test(NAME end-to-end-windows COMMAND ${pytest} ${windows})
  set_tests_properties(end-to-end-windows PROPERTIES
    ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}"
    TIMEOUT 2400)
endif()

if(HEDDLE_WASM)
  add_test(NAME end-to-end-wasm COMMAND ${pytest} ${wasm})
  set_tests_properties(end-to-end-wasm PROPERTIES
    ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}"
    TIMEOUT 2400)
endif()
