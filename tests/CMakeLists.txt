find_package(GTest REQUIRED)

# heddle_add_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program, which is one CTest test.
function(heddle_add_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(programs)
add_subdirectory(unit/runtime)
add_subdirectory(unit/formats)
add_subdirectory(unit/frontend)
add_subdirectory(unit/compiler)
add_subdirectory(fuzz)
add_subdirectory(benchmarks)
add_subdirectory(lit)
add_subdirectory(end_to_end)

include(Sanitizers)
heddle_sanitize(api_test formats_test runtime_test)
