#include "runtime/exec/Thread.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>
#include <thread>

namespace heddle::runtime {
namespace {

void *run(void *work) noexcept {
  (*static_cast<std::function<void()> *>(work))();
  return nullptr;
}

} // namespace

Thread::Thread(std::function<void()> function)
    : work(std::make_unique<std::function<void()>>(std::move(function))) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  // The thread inherits this mask, and so never takes a signal that was meant for the application.
  // Those that concern the thread itself stay open, for crash handlers and profilers.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int own : {SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&blocked, own);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t started{};
  const int error = pthread_create(&started, &attributes, run, work.get());
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  handle = std::bit_cast<std::uintptr_t>(started);
}

Thread::~Thread() {
  if (work)
    pthread_join(std::bit_cast<pthread_t>(handle), nullptr);
}

namespace {

namespace fs = std::filesystem;

constexpr int unlimited = std::numeric_limits<int>::max();

int quotaOf(const fs::path &group) {
  // No quota is spelled "max" in version 2, which fails to parse, and -1 in version 1.
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0)
    return unlimited;
  return static_cast<int>(std::min<std::int64_t>((quota + period - 1) / period, unlimited));
}

int affinity() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
    return CPU_COUNT(&cpus);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

} // namespace

std::optional<int> cgroupQuota(const fs::path &root) {
  int cores = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    // A container may see its own group at the top of the mount, whatever its path says.
    fs::path group = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    cores = std::min(cores, quotaOf(group));
    for (const fs::path &name : fs::path(path).relative_path())
      cores = std::min(cores, quotaOf(group /= name));
  }
  return cores == unlimited ? std::nullopt : std::optional(cores);
}

int availableCores() { return std::min(affinity(), cgroupQuota().value_or(unlimited)); }

ThreadClocks ThreadClocks::now() {
  const auto nanosecondsBy = [](clockid_t clock) -> std::uint64_t {
    timespec time{};
    clock_gettime(clock, &time);
    return (time.tv_sec * 1'000'000'000LL) + time.tv_nsec;
  };
  return {.wall = nanosecondsBy(CLOCK_MONOTONIC),
          .running = nanosecondsBy(CLOCK_THREAD_CPUTIME_ID)};
}

} // namespace heddle::runtime
