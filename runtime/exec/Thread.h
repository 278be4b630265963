#pragma once

#include <pthread.h>

#include <functional>
#include <memory>

namespace heddle::runtime {

/// A thread that can run kernels, which keep rows and attention scores on the stack. That of a
/// std::thread follows `ulimit -s`, and a library cannot change the default for its whole process.
class Thread {
public:
  /// `work` must not throw. Throws std::system_error if the thread cannot start.
  explicit Thread(std::function<void()> work);
  Thread(Thread &&) noexcept = default;
  Thread &operator=(Thread &&) = delete;
  /// Waits for the work to end.
  ~Thread();

private:
  std::unique_ptr<std::function<void()>> work;
  pthread_t handle{};
};

/// Runs `work` on a new Thread, as the caller's stack may be too small for kernels. Waits for it,
/// and throws what it throws.
void runOnOwnStack(const std::function<void()> &work);

} // namespace heddle::runtime
