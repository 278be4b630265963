# heddle_cross_runtime(NAME PLATFORM): the option HEDDLE_<NAME>, and with it the target heddle_NAME.
# That builds this project again with toolchains/NAME.cmake, for only the link inputs, which go into
# HEDDLE_RESOURCES/PLATFORM, and with the tests, PLATFORM/bin/heddle-run-checks. NAME is as in
# `scripts/setup NAME`, and PLATFORM as in `heddle build --target PLATFORM`.

include(ExternalProject)

function(heddle_cross_runtime name platform)
  string(TOUPPER HEDDLE_${name} enabled)
  option(${enabled} "Cross-build the runtime, for --target ${platform}" OFF)
  if(NOT ${enabled})
    return()
  endif()
  # scripts/setup installs this folder last.
  if(NOT EXISTS ${HEDDLE_DEPS}/archives-2-${name})
    message(FATAL_ERROR "The cross toolchain is not installed. Run scripts/setup ${name}.")
  endif()

  ExternalProject_Add(heddle_${name}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${PROJECT_BINARY_DIR}/${platform}
    CMAKE_ARGS
      --toolchain ${PROJECT_SOURCE_DIR}/cmake/toolchains/${name}.cmake
      -DHEDDLE_CROSS=${name}
      -DHEDDLE_DEPS=${HEDDLE_DEPS}
      -DHEDDLE_RESOURCES=${HEDDLE_RESOURCES}/${platform}
      -DHEDDLE_TESTS=${HEDDLE_TESTS}
    CMAKE_CACHE_ARGS "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
endfunction()

heddle_cross_runtime(windows x86_64-windows)
heddle_cross_runtime(aarch64 aarch64-linux)
heddle_cross_runtime(wasm wasm32)
