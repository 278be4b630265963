#pragma once

#include "runtime/session/LineQueue.h"
#include "runtime/session/LineSource.h"

#include <deque>

namespace heddle::runtime {

/// Holds the lines that a source gave in one read, until the queue has room for them.
class Intake {
public:
  explicit Intake(LineSource &source) : source(source) {}

  [[nodiscard]] bool exhausted() const { return ended && lines.empty(); }
  /// Whether `moveOneTo` can go on without waiting.
  [[nodiscard]] bool ready() const { return !lines.empty() || (!ended && source.descriptor() < 0); }
  /// What to wait for before `read`, or negative if nothing more will come.
  [[nodiscard]] int descriptor() const { return ended ? -1 : source.descriptor(); }

  void read() {
    auto more = source.read();
    ended = !more;
    if (more)
      std::ranges::move(*more, std::back_inserter(lines));
  }

  /// Or none, if the source turns out to have none.
  void moveOneTo(LineQueue &queue) {
    if (lines.empty())
      read();
    if (lines.empty())
      return;
    queue.add(std::move(lines.front()));
    lines.pop_front();
  }

private:
  LineSource &source;
  std::deque<Line> lines;
  bool ended = false;
};

} // namespace heddle::runtime
