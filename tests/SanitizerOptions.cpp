// Linked into each instrumented program, since tests run some with an empty environment.

// NOLINTBEGIN(readability-identifier-naming): the sanitizers chose these names.
extern "C" {

// Their usual status is 1, which a test may be expecting for another reason.
const char *__asan_default_options() { return "exitcode=66"; }
const char *__ubsan_default_options() { return "exitcode=66"; }

// PoCL never frees its compiler, which it makes unless it has the kernels in its cache.
const char *__lsan_default_suppressions() { return "leak:libpocl.so"; }

// Or each process waits a second before it ends.
const char *__tsan_default_options() { return "atexit_sleep_ms=0"; }

} // extern "C"
// NOLINTEND(readability-identifier-naming)
