cmake_minimum_required(VERSION 3.25)
project(heddle VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An ahead-of-time compiler for Transformers")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Headers cost far more to compile than the sources that include them, so sources are compiled in
# batches. Names that are private to two files of a target must therefore differ.
option(CMAKE_UNITY_BUILD "Compile sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The build tree is laid out like an installation: heddle finds its resources beside itself.
set(HEDDLE_BINARIES ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_CROSSCOMPILING)
  set(HEDDLE_RESOURCES ${PROJECT_BINARY_DIR}/lib/heddle)
endif()

option(HEDDLE_TESTS "Build the tests" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(systems/${CMAKE_SYSTEM_NAME})
include(Dependencies)
include(Folders)
include(PrecompiledHeaders)
include(TableGen)

add_compile_options(-Wall -Wextra -Werror)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(runtime)
add_subdirectory(compiler/host/hooks)
include(LinkInputs)

# cmake/CrossRuntime.cmake builds this project a second time, for only what runs on the target.
if(CMAKE_CROSSCOMPILING)
  if(HEDDLE_TESTS)
    add_subdirectory(compiler/check/harness)
    add_subdirectory(tests/programs)
  endif()
  return()
endif()
include(CrossRuntime)

# What follows spends its time inside MLIR, LLVM and Halide, and builds faster with less effort.
string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_subdirectory(dialect)
add_subdirectory(frontend)
add_subdirectory(compiler)
include(Install)
include(Packaging)

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
