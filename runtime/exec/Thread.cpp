#include "runtime/exec/Thread.h"

#include <csignal>
#include <exception>
#include <system_error>

namespace heddle::runtime {
namespace {

/// Address space only, until it is touched.
constexpr std::size_t stackBytes = std::size_t{64} << 20;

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
  const int error = pthread_create(&handle, &attributes, run, work.get());
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

Thread::~Thread() {
  if (work)
    pthread_join(handle, nullptr);
}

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

} // namespace heddle::runtime
