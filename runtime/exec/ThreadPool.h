#pragma once

#include "runtime/Program.h"
#include "runtime/exec/Thread.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace heddle::runtime {

/// Fork and join for loops that last microseconds.
///
/// Each thread is dealt the same contiguous share of a loop every time, so it finds its part of a
/// weight matrix in its own cache. A thread that runs out steals from the far end of the others'
/// shares. So a loop waits only for indices that were taken, never for a worker that is asleep or
/// has lost its core. Workers run with denormals flushed.
class ThreadPool {
public:
  /// `threads` counts the caller of `parallelFor`.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  [[nodiscard]] int size() const { return static_cast<int>(shares.size()); }
  /// Has only the first `threads` take part in later loops, while the others sleep. It is for the
  /// caller of `parallelFor`.
  void use(int threads);

  /// As heddle_context's `parallel_for`; the result is that of a task that failed, if any did.
  /// One thread may call it at a time.
  int parallelFor(heddle_context *context, heddle_loop_body task, int first, int count,
                  std::uint8_t *closure);

private:
  /// Two cache lines, since CPUs prefetch them in pairs.
  static constexpr int apart = 128;

  /// The indices that were dealt to one thread and have not begun.
  class alignas(apart) Share {
  public:
    enum class End : std::uint8_t { Front, Back };
    struct alignas(8) Range {
      int begin, end;
    };
    void deal(int begin, int end);
    std::optional<Range> take(End end);

  private:
    std::atomic<Range> range{Range{}};
  };

  /// Where threads wait for a condition on atomics, spinning at first and then asleep.
  class Bell {
  public:
    enum class Manner : std::uint8_t { KeepCore, YieldCore };
    template <class Condition>
    void await(Manner manner, Condition holds);
    /// Call after making the condition true. It costs one load while nobody sleeps.
    void ring();

  private:
    std::atomic<int> sleepers = 0;
    std::mutex mutex;
    std::condition_variable rung;
  };

  struct Loop {
    heddle_context *context;
    heddle_loop_body task;
    std::uint8_t *closure;
  };

  void serve(int self);
  void work(int self);
  void stop();

  alignas(apart) std::atomic<unsigned> generation = 0;
  std::atomic<bool> stopping = false;
  std::atomic<int> inUse;
  Loop loop{};
  std::vector<Share> shares;
  std::vector<Thread> workers;
  alignas(apart) std::atomic<int> unfinished = 0;
  std::atomic<int> status = 0;
  alignas(apart) Bell forked;
  Bell joined, recalled;
};

/// Decides among how many threads to split kernels, when other processes want the cores too.
///
/// A split kernel ends only when its last part does, so one thread that loses its core stalls them
/// all. The caller sees that as time in which it did not run itself. After a stretch with much of
/// that it goes on with a thread fewer, and now and then it tries more again.
class Governor {
public:
  using Duration = std::chrono::nanoseconds;

  explicit Governor(int most) : most(most), current(most) {}

  [[nodiscard]] int threads() const { return current; }

  /// A call took `wall`, during which the caller had a core for `running`.
  void record(Duration wall, Duration running) {
    stretch += wall;
    lost += wall - running;
    if (stretch < shortestStretch)
      return;
    calm += stretch;
    if (lost * 4 > stretch) {
      if (std::exchange(trying, false))
        patience = std::min(2 * patience, longestPatience);
      current = std::max(current - 1, 1);
      calm = {};
    } else if (calm >= (trying ? shortestPatience : patience)) {
      if (trying)
        patience = shortestPatience;
      trying = current < most;
      current = std::min(current + 1 + (current / 8), most);
      calm = {};
    }
    stretch = lost = {};
  }

private:
  /// A stretch is several of the scheduler's time slices.
  static constexpr Duration shortestStretch = std::chrono::milliseconds(50),
                            shortestPatience = std::chrono::milliseconds(250),
                            longestPatience = std::chrono::seconds(4);

  int most, current;
  /// Whether the last change was to more threads. Each try that fails doubles the wait for the
  /// next.
  bool trying = false;
  Duration stretch{}, lost{}, calm{}, patience = shortestPatience;
};

} // namespace heddle::runtime
