#include "runtime/exec/Fork.h"

#include <pthread.h>

#include <atomic>

namespace heddle::runtime {
namespace {

// A fork happens to the process, so this is the one piece of state that no session owns.
std::atomic<int> activities = 0;
std::atomic<bool> driverLoaded = false;
int forks = 0;
const char *obstacle = nullptr;

void afterForkInChild() {
  ++forks;
  if (driverLoaded)
    obstacle = "after it had loaded the GPU's driver";
  else if (activities > 0)
    obstacle = "during a call to this model";
}

} // namespace

bool watchForks() noexcept { return pthread_atfork(nullptr, nullptr, afterForkInChild) == 0; }

int forkGeneration() noexcept { return forks; }

const char *harmfulFork() noexcept { return obstacle; }

void noteDriver() noexcept { driverLoaded = true; }

Activity::Activity() noexcept {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
  ++activities;
}

Activity::~Activity() {
  --activities;
  pthread_setcancelstate(cancelState, nullptr);
}

} // namespace heddle::runtime
