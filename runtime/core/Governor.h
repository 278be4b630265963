#pragma once

#include <algorithm>
#include <chrono>

namespace heddle::runtime {

/// Decides among how many threads to split kernels, when other processes want the cores too.
///
/// A split kernel ends only when its last part does, so one thread that loses its core stalls them
/// all. The caller sees that as time in which it did not run itself. After a stretch with much of
/// that it goes on with a thread fewer, and now and then it tries one more again.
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
    const bool crowded = lost * 4 > stretch;
    if (crowded && current > 1) {
      --current;
      calm = {};
      patience = std::min(2 * patience, longestPatience);
    } else if ((calm += stretch) >= patience) {
      // A calm spell with all threads means that the crowd has gone.
      patience = current == most && !crowded ? shortestPatience : patience;
      current = std::min(current + 1, most);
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
  Duration stretch{}, lost{}, calm{}, patience = shortestPatience;
};

} // namespace heddle::runtime
