#include "runtime/core/Thread.h"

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
  const int error = pthread_create(&handle, &attributes, run, work.get());
  pthread_attr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

Thread::~Thread() {
  if (work)
    pthread_join(handle, nullptr);
}

} // namespace heddle::runtime
