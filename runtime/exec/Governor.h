#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace heddle::runtime {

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
