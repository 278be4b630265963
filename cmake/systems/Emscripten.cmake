# WebAssembly. Linux.cmake explains these variables.

set(heddle_systems wasm posix)
set(heddle_system_files
  libc.a libc++-legacyexcept.a libc++abi-legacyexcept.a libcompiler_rt.a libdlmalloc.a libnoexit.a
  libstubs.a libunwind-legacyexcept.a)
list(TRANSFORM heddle_system_files PREPEND ${CMAKE_SYSROOT}/lib/wasm32-emscripten/)
list(APPEND heddle_system_files
  ${PROJECT_SOURCE_DIR}/runtime/api/module/module.d.mts
  ${PROJECT_SOURCE_DIR}/runtime/api/module/module.mjs)
set(heddle_library_folders api/module api/library)
