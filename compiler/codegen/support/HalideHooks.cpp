// Linked into every program in place of Halide's runtime, whose thread pool takes a global lock
// and whose error handler aborts. A kernel's user context is the `heddle_context` of its call.
#include "runtime/Program.h"

#include <HalideRuntime.h>

// NOLINTBEGIN(readability-identifier-naming): Halide chose these names.
extern "C" {

int halide_do_par_for(void *user_context, halide_task_t task, int min, int size, uint8_t *closure) {
  auto *context = static_cast<heddle_context *>(user_context);
  return context->parallel_for(context, reinterpret_cast<heddle_task>(task), min, size, closure);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
