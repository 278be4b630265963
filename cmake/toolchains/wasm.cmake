# Clang, with the C and C++ libraries of Emscripten that `scripts/setup wasm` installs. Emscripten's
# own driver is not used, as heddle links without it and has a script of its own around the module.

if(NOT HEDDLE_DEPS)
  set(HEDDLE_DEPS $ENV{HEDDLE_DEPS})
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HEDDLE_DEPS)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CMAKE_SYSTEM_NAME Emscripten)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_SYSROOT ${HEDDLE_DEPS}/emscripten-4.0.9-sysroot)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET wasm32-unknown-emscripten)
set(CMAKE_CXX_COMPILER_TARGET wasm32-unknown-emscripten)
set(CMAKE_C_FLAGS_INIT "-msimd128 -isystem ${CMAKE_SYSROOT}/include/compat")
# This C++ library takes std::stop_token for an experiment.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fwasm-exceptions -fexperimental-library")
# A module is linked whole, at fixed addresses.
add_compile_options(-fno-pic)
# Expat seeds its hash tables from /dev/urandom, which the runtime provides.
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:XML_DEV_URANDOM>)
