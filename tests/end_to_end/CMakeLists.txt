# scripts/test installs this Python while the build runs, so it is not looked for here.
add_test(NAME end-to-end
  COMMAND ${HEDDLE_DEPS}/venv/bin/python -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(end-to-end PROPERTIES
  ENVIRONMENT "HEDDLE_BUILD=${PROJECT_BINARY_DIR};HEDDLE_DEPS=${HEDDLE_DEPS}"
  COST 2
  TIMEOUT 2400)
