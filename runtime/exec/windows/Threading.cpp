#include "runtime/exec/Thread.h"

#include <process.h>
#include <windows.h>

#include <bit>
#include <cerrno>
#include <system_error>

namespace heddle::runtime {
namespace {

unsigned run(void *work) noexcept {
  // MinGW's `pow`, `exp` and `log` need the x87's full precision, and a thread starts with less.
  asm volatile("fninit");
  (*static_cast<std::function<void()> *>(work))();
  return 0;
}

} // namespace

Thread::Thread(std::function<void()> function)
    : work(std::make_unique<std::function<void()>>(std::move(function))),
      handle(_beginthreadex(nullptr, stackBytes, run, work.get(), STACK_SIZE_PARAM_IS_A_RESERVATION,
                            nullptr)) {
  if (handle == 0)
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                            "cannot start a thread");
}

Thread::~Thread() {
  if (!work)
    return;
  WaitForSingleObject(std::bit_cast<HANDLE>(handle), INFINITE);
  CloseHandle(std::bit_cast<HANDLE>(handle));
}

int availableCores() {
  // A process that spans several groups of 64 processors has no mask.
  DWORD_PTR own = 0, all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return own != 0 ? std::popcount(own)
                  : static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

ThreadClocks ThreadClocks::now() {
  // GetThreadTimes counts in ticks of 16 ms, but this counts as the time-stamp counter does. Where
  // it fails, as under Wine, the thread is taken to have run all the time.
  ULONG64 cycles = 0;
  const bool isKnown = QueryThreadCycleTime(GetCurrentThread(), &cycles) != 0;
  const std::uint64_t stamp = __rdtsc();
  return {.wall = stamp, .running = isKnown ? cycles : stamp};
}

} // namespace heddle::runtime
