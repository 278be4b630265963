#include "compiler/tools/heddle/Reporter.h"

#include "runtime/support/Terminal.h"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace heddle {

using namespace std::chrono_literals;

namespace {

bool canRedraw() {
  const char *terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && terminal && std::string_view(terminal) != "dumb";
}

/// Unlike fmt::print, this does not fail a build because nobody is listening.
void print(const std::string &text) { std::fputs(text.c_str(), stderr); }

} // namespace

Reporter::Reporter() : onTerminal(canRedraw()) {}

void Reporter::progress(std::string_view stage, uint64_t done, uint64_t total) {
  Clock::time_point now = Clock::now();
  bool isNew = stage != currentStage;
  if (isNew || done < doneAtStart) {
    currentStage = stage;
    doneAtStart = done;
    started = now;
  } else if (now - lastShown < (onTerminal ? 100ms : 10s)) {
    return;
  }
  lastShown = now;

  std::string line = currentStage + (isNew ? "" : howFar(done, total));
  if (!onTerminal) {
    say(line);
    return;
  }
  // Wrapping is off meanwhile, as a line that wrapped could not be drawn over.
  print(fmt::format("\r\033[K\033[?7lheddle: {}\033[?7h", runtime::printable(line)));
  drawn = true;
}

std::string Reporter::howFar(uint64_t done, uint64_t total) const {
  if (total == 0)
    return {};
  std::string text = fmt::format(": {}%", 100 * done / total);
  std::chrono::duration<double> elapsed = lastShown - started;
  if (elapsed < 1s || done == doneAtStart || done >= total)
    return text;
  double perUnit = elapsed.count() / static_cast<double>(done - doneAtStart);
  long seconds = std::lround(perUnit * static_cast<double>(total - done));
  return fmt::format("{}, {}:{:02} left", text, seconds / 60, seconds % 60);
}

void Reporter::say(std::string_view message) {
  clear();
  runtime::printMessage(fmt::format("heddle: {}\n", message));
}

void Reporter::clear() {
  if (drawn)
    print("\r\033[K");
  drawn = false;
}

std::string inBytes(uint64_t size) {
  auto bytes = static_cast<double>(size);
  if (bytes < 1e3)
    return fmt::format("{} bytes", size);
  if (bytes < 1e6)
    return fmt::format("{:.1f} kB", bytes / 1e3);
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

} // namespace heddle
