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

# The sources of what a module has none of: threads, training, a terminal and a disk.
set(heddle_absent_sources
  AtomicFile Console CpuDevice Input Learner Output Pages Process Scratch SharedLibrary Spool
  Terminal ThreadPool Threading)
list(TRANSFORM heddle_absent_sources APPEND .cpp)
