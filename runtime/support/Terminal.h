// How heddle, translators and trainers treat their standard streams.
#pragma once

#include "runtime/support/Utf8.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Spells out, as in \x1b, each character that a terminal would obey rather than show: the control
/// characters other than tab and newline, and those that reorder the rest of a line. A byte that is
/// not UTF-8 becomes U+FFFD. Every message passes through this, as any may quote a user's file.
inline std::string printable(std::string_view text) {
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

/// Writes to standard error. It does not throw, as there is nowhere to report a failure to report.
inline void printMessage(std::string_view text) { std::fputs(printable(text).c_str(), stderr); }

/// Keeps the number of a closed standard stream from going to the next file that is opened, which
/// would then be read or written in its place. The stream still fails as a closed one does.
inline void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0) // Its number is then the lowest that is free.
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

} // namespace heddle::runtime
