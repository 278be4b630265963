#pragma once

#include <chrono>
#include <cstdint>

namespace heddle::runtime {

/// A line on standard error that says how far the work is, and is rewritten as it goes on. It shows
/// only on a terminal, and only once there has been something to wait for.
class Progress {
public:
  Progress();
  ~Progress() { erase(); }
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;

  /// `share` of the work took `lines` lines.
  void show(double share, std::int64_t lines);
  /// Makes way for other text on the terminal, until the next `show`.
  void erase();

private:
  using Clock = std::chrono::steady_clock;

  bool onTerminal;
  bool visible = false;
  Clock::time_point start = Clock::now(), nextUpdate;
};

} // namespace heddle::runtime
