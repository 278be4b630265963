# The target heddle_aarch64 cross-builds the link inputs into HEDDLE_RESOURCES/aarch64-linux, and
# with the tests, aarch64-linux/bin/heddle-run-checks.

# scripts/setup installs this folder last.
if(NOT EXISTS ${HEDDLE_DEPS}/archives-2-aarch64)
  message(FATAL_ERROR "The cross toolchain is not installed. Run scripts/setup aarch64.")
endif()

include(ExternalProject)
ExternalProject_Add(heddle_aarch64
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${PROJECT_BINARY_DIR}/aarch64-linux
  CMAKE_ARGS
    --toolchain ${CMAKE_CURRENT_LIST_DIR}/AArch64Toolchain.cmake
    -DHEDDLE_DEPS=${HEDDLE_DEPS}
    -DHEDDLE_RESOURCES=${HEDDLE_RESOURCES}/aarch64-linux
    -DHEDDLE_TESTS=${HEDDLE_TESTS}
    # Only their headers are used, so this machine's packages serve.
    -DCLI11_DIR=${CLI11_DIR} -Dfmt_DIR=${fmt_DIR} -Dnlohmann_json_DIR=${nlohmann_json_DIR}
  CMAKE_CACHE_ARGS "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")
