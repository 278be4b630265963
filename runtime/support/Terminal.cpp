#include "runtime/support/Terminal.h"

#include "runtime/support/Console.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

namespace heddle::runtime {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char32_t code : decodeUtf8(text)) {
    const bool controls =
        (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (controls)
      shown += fmt::format("\\x{:02x}", static_cast<unsigned>(code));
    else if (reorders)
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    else
      appendUtf8(shown, code);
  }
  return shown;
}

void printMessage(std::string_view text) { writeToStandardError(printable(text)); }

std::string formatDuration(double seconds) {
  const std::int64_t whole = std::llround(seconds);
  if (whole >= 3600)
    return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  if (whole >= 60)
    return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}s", whole);
}

StatusLine::StatusLine() : onTerminal(canRedrawLine()) {}

void StatusLine::show(std::string_view text) {
  constexpr std::chrono::milliseconds redrawPeriod{200};
  const auto now = std::chrono::steady_clock::now();
  if (!onTerminal || (visible && now < nextRedraw))
    return;
  redrawLine(printable(text));
  visible = true;
  nextRedraw = now + redrawPeriod;
}

void StatusLine::clear() {
  if (visible)
    redrawLine("");
  visible = false;
}

void StatusLine::print(std::string_view message) {
  clear();
  printMessage(message);
}

} // namespace heddle::runtime
