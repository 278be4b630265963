// Linked into every program in place of Halide's runtime, which owns threads, GPU contexts and
// memory, and aborts on an error. A kernel's user context is the `heddle_context` of its call.
#include "runtime/Program.h"

#include <HalideRuntime.h>

#include <array>

namespace {

/// The state of a module of GPU kernels is just its code: the runtime loads it on first use.
int rememberCode(void **state, const char *code) {
  __atomic_store_n(state, const_cast<char *>(code), __ATOMIC_RELAXED);
  return 0;
}

int launch(void *user, void *state, const char *entry, std::array<int, 3> blocks,
           std::array<int, 3> threads, int sharedBytes, const size_t *sizes, void *const *values,
           const int8_t *isBuffer) {
  int count = 0;
  while (sizes[count] != 0)
    count++;
  auto *arguments =
      static_cast<heddle_argument *>(__builtin_alloca(count * sizeof(heddle_argument)));
  for (int i = 0; i < count; i++) {
    const auto *buffer = static_cast<const halide_buffer_t *>(values[i]);
    arguments[i] = isBuffer[i] ? heddle_argument{nullptr, buffer->device, buffer->size_in_bytes()}
                               : heddle_argument{values[i], 0, sizes[i]};
  }
  const heddle_launch launch = {static_cast<const char *>(state),
                                entry,
                                {blocks[0], blocks[1], blocks[2]},
                                {threads[0], threads[1], threads[2]},
                                sharedBytes,
                                count,
                                arguments};
  auto *context = static_cast<heddle_context *>(user);
  return context->launch(context, &launch);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): Halide chose these names.
extern "C" {

int halide_do_par_for(void *user_context, halide_task_t task, int min, int size, uint8_t *closure) {
  auto *context = static_cast<heddle_context *>(user_context);
  return context->parallel_for(context, reinterpret_cast<heddle_loop_body>(task), min, size,
                               closure);
}

// Buffers are on the device already, and stay there.
int halide_copy_to_device(void *, halide_buffer_t *, const halide_device_interface_t *) {
  return 0;
}

#define HEDDLE_GPU_HOOKS(api)                                                                      \
  const halide_device_interface_t *halide_##api##_device_interface() { return nullptr; }           \
  int halide_##api##_initialize_kernels(void *, void **state, const char *code, int) {             \
    return rememberCode(state, code);                                                              \
  }                                                                                                \
  void halide_##api##_finalize_kernels(void *, void *) {}                                          \
  int halide_##api##_run(void *user, void *state, const char *entry, int bx, int by, int bz,       \
                         int tx, int ty, int tz, int shared, size_t *sizes, void **values,         \
                         int8_t *isBuffer) {                                                       \
    return launch(user, state, entry, {bx, by, bz}, {tx, ty, tz}, shared, sizes, values,           \
                  isBuffer);                                                                       \
  }

HEDDLE_GPU_HOOKS(cuda)
HEDDLE_GPU_HOOKS(opencl)

} // extern "C"
// NOLINTEND(readability-identifier-naming)
