#pragma once

#include "runtime/support/Terminal.h"

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle {

/// Talks to the user on standard error. Progress is one line that keeps changing on a terminal,
/// and a few plain lines elsewhere.
class Reporter {
public:
  void progress(std::string_view stage, uint64_t done, uint64_t total);
  /// Prints a line that stays.
  void say(std::string_view message);
  /// Takes the changing line off the terminal.
  void clear() { statusLine.clear(); }

private:
  using Clock = std::chrono::steady_clock;

  std::string howFar(uint64_t done, uint64_t total) const;

  runtime::StatusLine statusLine;
  std::string currentStage;
  /// How much of the stage was done when it was first heard of: a download may be resumed.
  uint64_t doneAtStart = 0;
  Clock::time_point started, lastPrinted;
};

} // namespace heddle
