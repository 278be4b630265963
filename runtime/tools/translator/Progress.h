#pragma once

#include "runtime/session/Results.h"
#include "runtime/support/Terminal.h"

#include <chrono>

namespace heddle::runtime {

/// Tells the user on standard error how far a translation is, and what has happened on the way.
class Progress {
public:
  /// `share` is the part that is done, from 0 to 1, and `amount` says that in the job's own units.
  void show(double share, std::string_view amount) {
    // A run that is over in a moment shows no progress.
    constexpr double quietSeconds = 0.25;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (share > 0 && elapsed.count() >= quietSeconds)
      statusLine.show(fmt::format("{}%, {}, {} left", static_cast<int>(100 * share), amount,
                                  formatDuration(elapsed.count() * (1 - share) / share)));
  }

  /// `name` is the program's. A `line` of 0 is none.
  void report(std::string_view name, std::int64_t line, const Notice &notice) {
    statusLine.print(fmt::format("{}: {}{}: {}\n", name,
                                 line > 0 ? fmt::format("line {}: ", line) : "",
                                 notice.isError() ? "error" : "warning", notice.message));
  }

  void clear() { statusLine.clear(); }

private:
  StatusLine statusLine;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace heddle::runtime
