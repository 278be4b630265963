# heddle_sanitize(TEST...): for each GoogleTest program, the tests TEST-asan, which is under
# AddressSanitizer and UndefinedBehaviorSanitizer, and TEST-tsan, under ThreadSanitizer.
#
# Each is built from copies of the program and of the targets that it links or runs. The copies are
# not optimised, keep their assertions and share precompiled headers, since compiling them takes
# far longer than running them.

set(heddle_asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
# Its C++ part is only an operator new, which would clash with that of a test.
set(heddle_tsan_flags -fsanitize=thread -fno-sanitize-link-c++-runtime)

function(heddle_instrument target flavour)
  target_compile_options(${target} PRIVATE ${heddle_${flavour}_flags} -O0 -UNDEBUG -fPIC)
  target_compile_definitions(${target} PRIVATE HEDDLE_SANITIZED)
  target_link_options(${target} PRIVATE ${heddle_${flavour}_flags})
  # clang-tidy would check a file once for each of its commands.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# Sets `copy` to the instrumented copy of `target`, or to `target` if it is not made here.
function(heddle_sanitized_copy target flavour)
  set(copy ${target} PARENT_SCOPE)
  if(target STREQUAL fmt::fmt-header-only) # It would be compiled anew in every file.
    set(copy fmt::fmt PARENT_SCOPE)
  endif()
  if(NOT TARGET ${target})
    return()
  endif()
  foreach(property IMPORTED TYPE SOURCE_DIR SOURCES LINK_LIBRARIES MANUALLY_ADDED_DEPENDENCIES
                   COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    get_property(its_${property} TARGET ${target} PROPERTY ${property})
  endforeach()
  # A shared library stands in for a driver, which is not instrumented either.
  if(its_IMPORTED OR its_TYPE MATCHES "INTERFACE|SHARED")
    return()
  endif()
  set(name ${target}-${flavour})
  set(copy ${name} PARENT_SCOPE)
  if(TARGET ${name})
    return()
  endif()

  list(TRANSFORM its_SOURCES PREPEND ${its_SOURCE_DIR}/ REGEX "^[^/]")
  if(its_TYPE STREQUAL EXECUTABLE)
    add_executable(${name} ${its_SOURCES})
  else()
    string(REPLACE _LIBRARY "" kind ${its_TYPE})
    add_library(${name} ${kind} ${its_SOURCES})
  endif()
  heddle_instrument(${name} ${flavour})
  target_include_directories(${name} PRIVATE ${its_INCLUDE_DIRECTORIES})
  if(its_TYPE STREQUAL OBJECT_LIBRARY) # A fake model, where a test spends its time.
    target_compile_options(${name} PRIVATE -O2)
  elseif(its_LINK_LIBRARIES MATCHES GTest::)
    target_precompile_headers(${name} REUSE_FROM test_headers-${flavour})
  else()
    target_precompile_headers(${name} REUSE_FROM runtime_headers-${flavour})
  endif()
  target_link_libraries(${name} PRIVATE fmt::fmt)

  foreach(library IN LISTS its_LINK_LIBRARIES)
    heddle_sanitized_copy(${library} ${flavour})
    target_link_libraries(${name} PUBLIC ${copy})
  endforeach()
  foreach(program IN LISTS its_MANUALLY_ADDED_DEPENDENCIES)
    heddle_sanitized_copy(${program} ${flavour})
    add_dependencies(${name} ${copy})
    string(REPLACE ":${program}>" ":${copy}>" its_COMPILE_DEFINITIONS "${its_COMPILE_DEFINITIONS}")
  endforeach()
  target_compile_definitions(${name} PRIVATE ${its_COMPILE_DEFINITIONS})
endfunction()

function(heddle_sanitized_headers name flavour)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(${name}-${flavour} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  heddle_instrument(${name}-${flavour} ${flavour})
  target_link_libraries(${name}-${flavour} PRIVATE fmt::fmt)
  target_precompile_headers(${name}-${flavour} PRIVATE <algorithm> <condition_variable> <deque>
    <filesystem> <fmt/format.h> <functional> <map> <span> <thread> ${ARGN})
endfunction()

function(heddle_sanitize)
  foreach(flavour asan tsan)
    heddle_sanitized_headers(runtime_headers ${flavour})
    heddle_sanitized_headers(test_headers ${flavour} <gmock/gmock.h> <random>)
    target_link_libraries(test_headers-${flavour} PRIVATE GTest::gmock)
    foreach(test IN LISTS ARGN)
      heddle_sanitized_copy(${test} ${flavour})
      add_test(NAME ${copy} COMMAND ${copy})
    endforeach()
  endforeach()
endfunction()
