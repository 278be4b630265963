// A process on Windows does not fork, and no thread can be cancelled.
#include "runtime/exec/Fork.h"

namespace heddle::runtime {

bool watchForks() noexcept { return true; }

int forkGeneration() noexcept { return 0; }

const char *harmfulFork() noexcept { return nullptr; }

void noteDriver() noexcept {}

Activity::Activity() noexcept = default;

Activity::~Activity() = default;

} // namespace heddle::runtime
