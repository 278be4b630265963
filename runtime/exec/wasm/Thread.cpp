// A module's threads would need shared memory, which a page has only with special headers.
#include "runtime/exec/Thread.h"

#include <system_error>
#include <tuple>

namespace heddle::runtime {

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems keep it.
Thread::Thread(std::function<void()> /*work*/) {
  throw std::system_error(std::make_error_code(std::errc::not_supported), "cannot start a thread");
}

// No Thread is ever made, so there is none to wait for.
Thread::~Thread() { std::ignore = handle; }

// The module's only stack is large enough.
void runOnOwnStack(const std::function<void()> &work) { work(); }

int availableCores() { return 1; }

int threadsFor(int /*wanted*/) { return 1; }

} // namespace heddle::runtime
