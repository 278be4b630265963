#include "runtime/exec/Thread.h"

#include <algorithm>
#include <exception>

namespace heddle::runtime {

void runOnOwnStack(const std::function<void()> &work) {
  std::exception_ptr failure;
  {
    const Thread thread([&] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
    });
  }
  if (failure)
    std::rethrow_exception(failure);
}

int threadsFor(int wanted) {
  const int cores = availableCores();
  return wanted > 0 ? std::min(wanted, cores) : cores;
}

double ThreadClocks::shareRunningSince(const ThreadClocks &earlier) const {
  if (wall <= earlier.wall)
    return 1;
  return static_cast<double>(running - earlier.running) / static_cast<double>(wall - earlier.wall);
}

} // namespace heddle::runtime
