#include "runtime/exec/GpuDriver.h"
#include <algorithm>
#include <exception>
#include <fmt/ranges.h>

#include "runtime/support/Error.h"

#include <dlfcn.h>

namespace heddle::runtime {

Driver::Driver(const char *api, const char *library, const char *advice)
    : api(api), handle(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {
  if (handle == nullptr)
    throw Error("no {} driver ({}); {}, or build the model with --device cpu", api, dlerror(),
                advice);
}

Driver::Symbol Driver::find(const char *name) const {
  void *address = dlsym(handle, name);
  if (address == nullptr)
    throw Error("the {} driver is too old: it has no {}", api, name);
  return {address};
}

namespace {

struct LaunchContext : heddle_context {
  const Launcher *launcher;
  std::exception_ptr failure;
};

/// Launches must keep their order, so the host's loops are not split.
int serialFor(heddle_context *context, heddle_loop_body task, int first, int count,
              std::uint8_t *closure) {
  for (int index = first; index < first + count; ++index)
    if (const int status = task(context, index, closure); status != 0)
      return status;
  return 0;
}

int launch(heddle_context *base, const heddle_launch *launch) {
  auto &context = *static_cast<LaunchContext *>(base);
  try {
    // Drivers refuse a grid without blocks.
    if (!context.failure && std::ranges::min(launch->blocks) > 0)
      (*context.launcher)(*launch);
  } catch (...) {
    context.failure = std::current_exception();
  }
  return context.failure ? 1 : 0;
}

} // namespace

void forEachLaunch(heddle_function function, const heddle_call &call, const Launcher &launcher) {
  LaunchContext context{{.parallel_for = serialFor, .launch = launch}, &launcher, nullptr};
  const int status = function(&context, &call);
  if (context.failure)
    std::rethrow_exception(context.failure);
  if (status != 0)
    throw Error("the model's code failed with status {}", status);
}

std::string describe(const heddle_launch &launch) {
  return fmt::format("kernel {} as {} blocks of {} threads with {} bytes of shared memory",
                     launch.entry, fmt::join(launch.blocks, "x"), fmt::join(launch.threads, "x"),
                     launch.shared_bytes);
}

} // namespace heddle::runtime
