# find_package(heddle) gives the compiler as the target heddle::heddle, and this function:
#
#   heddle_add_model(<name> [STATIC | SHARED] MODEL <Hub id, folder or definition>
#                    [PAIR <from-to>] [PRECISION <precision>] [TARGET <target>] [DEVICE <device>]
#                    [WEIGHTS <folder> | SEED <number>] [SET <option>=<value>...]
#                    [DEPENDS <file or target>...] [FLAGS <flag of heddle build>...])
#
# It compiles the model at build time. Whatever links the target <name> can include <name>.h and
# call <name>_model(). The kind of library follows BUILD_SHARED_LIBS unless it is given.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(heddle_FOUND FALSE)
  set(heddle_NOT_FOUND_MESSAGE "heddle needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

if(NOT TARGET heddle::heddle)
  # Real, as /lib may be a link to /usr/lib. Global, as the function is.
  file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _heddle_package)
  cmake_path(SET _heddle_compiler NORMALIZE "${_heddle_package}/../../../bin/heddle")
  add_executable(heddle::heddle IMPORTED GLOBAL)
  set_target_properties(heddle::heddle PROPERTIES IMPORTED_LOCATION "${_heddle_compiler}")
  unset(_heddle_package)
  unset(_heddle_compiler)
endif()

# If `variable` names a local file or folder, makes it absolute and adds what heddle will read there
# to `inputs`. Anything else is left for heddle, as a Hub id.
function(_heddle_resolve variable)
  cmake_path(ABSOLUTE_PATH ${variable} NORMALIZE OUTPUT_VARIABLE path)
  if(IS_DIRECTORY "${path}")
    file(GLOB files CONFIGURE_DEPENDS "${path}/*.json" "${path}/*.safetensors" "${path}/*.model"
      "${path}/*.spm" "${path}/*.cpp" "${path}/*.h" "${path}/*.hpp")
  elseif(EXISTS "${path}")
    set(files "${path}")
  else()
    return()
  endif()
  set(${variable} "${path}" PARENT_SCOPE)
  set(inputs ${inputs} ${files} PARENT_SCOPE)
endfunction()

function(heddle_add_model name)
  set(plain_flags PAIR PRECISION TARGET DEVICE WEIGHTS SEED)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "MODEL;${plain_flags}" "SET;DEPENDS;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "heddle_add_model(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES MATCHES "PAIR|PRECISION|TARGET|DEVICE|WEIGHTS|SEED")
    message(FATAL_ERROR "heddle_add_model(${name}): ${CMAKE_MATCH_0} needs a value")
  elseif(NOT DEFINED arg_MODEL)
    message(FATAL_ERROR "heddle_add_model(${name}): MODEL is required")
  elseif(arg_STATIC AND arg_SHARED)
    message(FATAL_ERROR "heddle_add_model(${name}): give STATIC or SHARED, not both")
  endif()

  set(inputs ${arg_DEPENDS})
  _heddle_resolve(arg_MODEL)
  if(DEFINED arg_WEIGHTS)
    _heddle_resolve(arg_WEIGHTS)
  endif()
  if(NOT DEFINED arg_TARGET AND WIN32)
    message(FATAL_ERROR "heddle_add_model(${name}) makes libraries for Linux. For Windows, run "
      "heddle build --target x86_64-windows --emit library")
  elseif(NOT DEFINED arg_TARGET AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(arg_TARGET aarch64-linux)
  endif()

  set(flags ${arg_FLAGS})
  foreach(keyword IN LISTS plain_flags)
    if(DEFINED arg_${keyword})
      string(TOLOWER --${keyword} flag)
      list(APPEND flags ${flag} "${arg_${keyword}}")
    endif()
  endforeach()
  foreach(setting IN LISTS arg_SET)
    list(APPEND flags --set "${setting}")
  endforeach()

  if(arg_SHARED OR (BUILD_SHARED_LIBS AND NOT arg_STATIC))
    set(kind SHARED)
    set(file lib${name}.so)
    list(APPEND flags --emit library)
  else()
    set(kind STATIC)
    set(file lib${name}.a)
    list(APPEND flags --emit static-library)
  endif()

  # A definition runs on this machine, so a cross compiler is of no use for it.
  set(environment)
  if(CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING)
    set(environment "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/heddle/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${folder}/${file}" "${folder}/${name}.h" "${folder}/${name}.pc"
    COMMAND ${environment} $<TARGET_FILE:heddle::heddle> build "${arg_MODEL}" ${flags}
            -o "${folder}/${file}"
    DEPENDS $<TARGET_FILE:heddle::heddle> ${inputs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the model ${name}"
    USES_TERMINAL VERBATIM)
  add_custom_target(${name}_build ALL DEPENDS "${folder}/${file}")

  add_library(${name} ${kind} IMPORTED GLOBAL)
  add_dependencies(${name} ${name}_build)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION "${folder}/${file}"
    IMPORTED_SONAME ${file}
    INTERFACE_INCLUDE_DIRECTORIES "${folder}"
    INTERFACE_LINK_LIBRARIES m)
endfunction()
