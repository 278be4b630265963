#include "runtime/exec/Launcher.h"

#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <exception>

namespace heddle::runtime {
namespace {

struct LaunchContext : heddle_context {
  const Launcher *launcher;
  std::exception_ptr failure;
};

/// Launches must keep their order, so the host's loops are not split.
int serialFor(heddle_context *context, heddle_task task, int first, int count,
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
