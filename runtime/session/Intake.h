#pragma once

#include "runtime/exec/Thread.h"
#include "runtime/text/LineSplitter.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

namespace heddle::runtime {

/// Lines that arrive over time.
class LineSource {
public:
  LineSource() = default;
  virtual ~LineSource() = default;
  LineSource(const LineSource &) = delete;
  LineSource &operator=(const LineSource &) = delete;

  /// Whether `read` can wait for long, as on a pipe. It is then called on another thread.
  [[nodiscard]] virtual bool mayWait() const = 0;
  /// The next lines, which may be none; or nothing at the end. `stop` ends a wait, with no lines.
  virtual std::optional<std::vector<Line>> read(const std::stop_token &stop) = 0;
};

/// Takes lines from a source without ever waiting for it. One that may wait is read on a thread of
/// its own, which stays at most one read ahead.
class Intake {
public:
  /// That thread calls `onArrival` whenever `take` or `isExhausted` has something new to say.
  Intake(LineSource &source, std::function<void()> onArrival);
  ~Intake();
  Intake(const Intake &) = delete;
  Intake &operator=(const Intake &) = delete;

  /// The next line, if it has arrived. Throws what the source threw.
  std::optional<Line> take();
  /// Whether `take` has found the end.
  [[nodiscard]] bool isExhausted() const { return hasEnded; }

private:
  using Read = std::optional<std::vector<Line>>;

  bool refill();
  void readAhead() noexcept;

  LineSource &source;
  std::function<void()> onArrival;
  std::deque<Line> lines;
  bool hasEnded = false;

  std::stop_source stop;
  std::mutex mutex;
  std::condition_variable taken;
  /// What the thread has read and nobody has taken yet.
  std::optional<Read> arrived;
  std::exception_ptr failure;
  /// Last, as it uses the rest.
  std::optional<Thread> reader;
};

} // namespace heddle::runtime
