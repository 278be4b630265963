find_package(GTest REQUIRED)

# heddle_add_test(NAME FOLDERS ... LIBRARIES ...): a GoogleTest program, which is one CTest test,
# of every *Test.cpp in some folders of tests/.
function(heddle_add_test name)
  cmake_parse_arguments(arg "" "" "FOLDERS;LIBRARIES" ${ARGN})
  list(TRANSFORM arg_FOLDERS REPLACE ".+" "${PROJECT_SOURCE_DIR}/tests/\\0/*Test.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name} ${sources})
  # GoogleTest comes first, so that its `main` is taken and not a tool's.
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_test(NAME layout COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_layout.py)
add_test(NAME headers
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_headers.py ${PROJECT_SOURCE_DIR}
          ${PROJECT_BINARY_DIR})
set_tests_properties(headers PROPERTIES COST 1) # The slow suites start first.
add_test(NAME lit
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --verbose ${CMAKE_CURRENT_SOURCE_DIR}
          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR})

add_subdirectory(programs)
add_subdirectory(runtime)
add_subdirectory(frontend)
add_subdirectory(compiler)
add_subdirectory(fuzz)
add_subdirectory(benchmarks)
add_subdirectory(end_to_end)

include(Sanitizers)
heddle_sanitize(api_test data_test runtime_test)
