// How heddle, translators and trainers show messages and progress on standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Spells out, as in \x1b, each character that a terminal would obey rather than show: the control
/// characters other than tab and newline, and those that reorder the rest of a line. A byte that is
/// not UTF-8 becomes U+FFFD. Every message passes through this, as any may quote a user's file.
std::string printable(std::string_view text);

/// Writes to standard error. It does not throw, as there is nowhere to report a failure to report.
void printMessage(std::string_view text);

/// Rounds a time for people to read: "7s", "2m05s" or "1h30m".
std::string formatDuration(double seconds);

/// A line of progress on standard error, which is redrawn in place. It shows only on a terminal.
class StatusLine {
public:
  StatusLine();
  /// Leaves the cursor on a clean line.
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine &) = delete;
  StatusLine &operator=(const StatusLine &) = delete;

  [[nodiscard]] bool isOnTerminal() const { return onTerminal; }
  /// Replaces the line, unless it was drawn only a moment ago.
  void show(std::string_view text);
  /// Erases the line, to make way for other text. The next `show` draws it at once.
  void clear();
  /// Erases the line and prints a message that stays.
  void print(std::string_view message);

private:
  bool onTerminal = false, visible = false;
  std::chrono::steady_clock::time_point nextRedraw;
};

} // namespace heddle::runtime
