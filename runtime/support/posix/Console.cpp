#include "runtime/support/Console.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace heddle::runtime {

void writeToStandardError(const std::string &text) { std::fputs(text.c_str(), stderr); }

bool canRedrawLine() {
  const char *kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void redrawLine(const std::string &text) {
  if (text.empty())
    std::fputs("\r\033[K", stderr);
  else // Wrapping is turned off around the text.
    std::fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", text.c_str());
}

} // namespace heddle::runtime
