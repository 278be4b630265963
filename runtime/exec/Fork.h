// What survives a fork. The child has none of the parent's other threads, and a lock that one of
// them held is never released.
#pragma once

namespace heddle::runtime {

/// To be called once, before the rest. Fails only for lack of memory.
bool watchForks() noexcept;

/// How many forks lie between this process and the one that loaded the library. A session's threads
/// are only in the generation that opened it.
int forkGeneration() noexcept;

/// If a new session might wait for a thread that a fork has left behind, this says when the process
/// forked. Else it is null.
const char *harmfulFork() noexcept;

/// Says that a GPU's driver is about to be loaded. Its threads and locks outlive any session.
void noteDriver() noexcept;

/// Marks a call in progress, which may hold a lock that all sessions share: the tokenizer's library
/// has some, and so has each static variable while it is first initialised.
///
/// It also holds off pthread_cancel, whose unwinding must not be caught as an exception.
class Activity {
public:
  Activity() noexcept;
  ~Activity(); // NOLINT(performance-trivially-destructible): it is so only on Windows.
  Activity(const Activity &) = delete;
  Activity &operator=(const Activity &) = delete;

private:
  [[maybe_unused]] int cancelState = 0;
};

} // namespace heddle::runtime
