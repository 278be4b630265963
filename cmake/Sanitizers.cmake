# heddle_sanitize(TEST...): for each GoogleTest program, the tests TEST-asan, which is under
# AddressSanitizer and UndefinedBehaviorSanitizer, and TEST-tsan, under ThreadSanitizer.
#
# Each is built from copies of the program and of the targets that it links or runs. Compiling takes
# longer than running, so each copy is one unoptimised file. Names that are private to two files of
# a target must therefore differ.

set(heddle_asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
# Its C++ part is only an operator new, which would clash with that of a test.
set(heddle_tsan_flags -fsanitize=thread -fno-sanitize-link-c++-runtime)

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
    add_executable(${name} ${its_SOURCES} ${PROJECT_SOURCE_DIR}/tests/SanitizerOptions.cpp)
  else()
    string(REPLACE _LIBRARY "" kind ${its_TYPE})
    add_library(${name} ${kind} ${its_SOURCES})
  endif()
  target_compile_options(${name} PRIVATE ${heddle_${flavour}_flags} -UNDEBUG
    $<IF:$<STREQUAL:${its_TYPE},OBJECT_LIBRARY>,-O2,-O0>) # Tests spend their time in a fake model.
  target_link_options(${name} PRIVATE ${heddle_${flavour}_flags})
  target_include_directories(${name} PRIVATE ${its_INCLUDE_DIRECTORIES})
  # clang-tidy would check a file once for each of its commands.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

  foreach(library IN LISTS its_LINK_LIBRARIES)
    heddle_sanitized_copy(${library} ${flavour})
    target_link_libraries(${name} PUBLIC ${copy})
  endforeach()
  foreach(program IN LISTS its_MANUALLY_ADDED_DEPENDENCIES)
    heddle_sanitized_copy(${program} ${flavour})
    add_dependencies(${name} ${copy})
    string(REPLACE ":${program}>" ":${copy}>" its_COMPILE_DEFINITIONS "${its_COMPILE_DEFINITIONS}")
  endforeach()
  target_compile_definitions(${name} PRIVATE HEDDLE_SANITIZED ${its_COMPILE_DEFINITIONS})
endfunction()

function(heddle_sanitize)
  foreach(flavour asan tsan)
    foreach(test IN LISTS ARGN)
      heddle_sanitized_copy(${test} ${flavour})
      add_test(NAME ${copy} COMMAND ${copy})
    endforeach()
  endforeach()
endfunction()
