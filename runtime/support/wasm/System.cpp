// What Emscripten's C library needs of a system, besides files: memory, a clock, an environment
// and a way to stop.
#include <emscripten/heap.h>
#include <wasi/api.h>

#include <cstddef>
#include <cstdint>

/// The engine's `performance.now()`.
__attribute__((import_module("heddle"), import_name("milliseconds"))) double millisecondsSoFar();

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the C library's names.
extern "C" {

int emscripten_resize_heap(std::size_t size) {
  const std::uint64_t pages = (std::uint64_t{size} + WASM_PAGE_SIZE - 1) / WASM_PAGE_SIZE;
  return __builtin_wasm_memory_grow(0, pages - __builtin_wasm_memory_size(0)) != SIZE_MAX ? 1 : 0;
}

// The runtime measures only durations, so every clock is the same one, and it has no time zone.
double emscripten_get_now() { return millisecondsSoFar(); }
double emscripten_date_now() { return millisecondsSoFar(); }
void _tzset_js(long * /*offset*/, int * /*hasSummer*/, char * /*name*/, char * /*summerName*/) {}

__wasi_errno_t __wasi_clock_time_get(__wasi_clockid_t /*clock*/, __wasi_timestamp_t /*precision*/,
                                     __wasi_timestamp_t *nanoseconds) {
  *nanoseconds = static_cast<__wasi_timestamp_t>(millisecondsSoFar() * 1e6);
  return __WASI_ERRNO_SUCCESS;
}

__wasi_errno_t __wasi_environ_sizes_get(__wasi_size_t *count, __wasi_size_t *bytes) {
  *count = *bytes = 0;
  return __WASI_ERRNO_SUCCESS;
}

__wasi_errno_t __wasi_environ_get(std::uint8_t ** /*variables*/, std::uint8_t * /*bytes*/) {
  return __WASI_ERRNO_SUCCESS;
}

// A trap reaches the script as an exception, and it then starts the runtime afresh.
void _abort_js() { __builtin_trap(); }
void exit(int /*status*/) { __builtin_trap(); }
void __wasi_proc_exit(__wasi_exitcode_t /*status*/) { __builtin_trap(); }
void __assert_fail(const char * /*condition*/, const char * /*file*/, int /*line*/,
                   const char * /*function*/) {
  __builtin_trap();
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
