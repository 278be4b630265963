# heddle_add_suite(NAME COST PATH...): the pytest suite end-to-end-NAME. The costliest start first.
function(heddle_add_suite name cost)
  # scripts/test installs this Python while the build runs, so it is not looked for here.
  add_test(NAME end-to-end-${name} COMMAND ${HEDDLE_DEPS}/venv/bin/python -m pytest ${ARGN})
  set_tests_properties(end-to-end-${name} PROPERTIES
    COST ${cost} TIMEOUT 3000
    ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}")
endfunction()

# A suite mostly runs on one core, so the slowest files are suites of their own, and the rest are two.
set(aarch64 ${CMAKE_CURRENT_SOURCE_DIR}/test_aarch64.py)
set(transformers ${CMAKE_CURRENT_SOURCE_DIR}/test_against_transformers.py)
file(GLOB first CONFIGURE_DEPENDS test_[a-l]*.py)
file(GLOB second CONFIGURE_DEPENDS test_*.py)
list(REMOVE_ITEM second ${first})
list(REMOVE_ITEM first ${aarch64} ${transformers})
heddle_add_suite(a-l 3 ${first})
heddle_add_suite(m-z 3 ${second})
heddle_add_suite(aarch64 1 ${aarch64})
heddle_add_suite(transformers 1 ${transformers})

if(HEDDLE_WINDOWS)
  heddle_add_suite(windows 1 ${CMAKE_CURRENT_SOURCE_DIR}/windows)
endif()
if(HEDDLE_WASM)
  heddle_add_suite(wasm 1 ${CMAKE_CURRENT_SOURCE_DIR}/wasm)
endif()
