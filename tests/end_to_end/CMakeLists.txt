# scripts/test installs this Python while the build runs, so it is not looked for here.
set(pytest ${HEDDLE_DEPS}/venv/bin/python -m pytest)

# A suite runs on one core, so the slowest file is a suite of its own. The costliest start first.
set(slowest ${CMAKE_CURRENT_SOURCE_DIR}/test_against_transformers.py)
add_test(NAME end-to-end COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} --ignore=${slowest})
add_test(NAME end-to-end-transformers COMMAND ${pytest} ${slowest})
set_tests_properties(end-to-end PROPERTIES COST 3)
set_tests_properties(end-to-end-transformers PROPERTIES COST 1)
set_tests_properties(end-to-end end-to-end-transformers PROPERTIES
  ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}"
  TIMEOUT 2400)
