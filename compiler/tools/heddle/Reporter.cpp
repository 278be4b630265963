#include "compiler/tools/heddle/Reporter.h"

#include <fmt/format.h>

namespace heddle {

using namespace std::chrono_literals;

void Reporter::progress(std::string_view stage, uint64_t done, uint64_t total) {
  const Clock::time_point now = Clock::now();
  const bool isNew = stage != currentStage, starts = isNew || done < doneAtStart;
  if (starts) {
    currentStage = stage;
    doneAtStart = done;
    started = now;
    statusLine.clear();
  }

  const std::string line = currentStage + (isNew ? "" : howFar(done, total));
  if (statusLine.isOnTerminal()) {
    statusLine.show("heddle: " + line);
  } else if (starts || now - lastPrinted >= 10s) {
    lastPrinted = now;
    say(line);
  }
}

std::string Reporter::howFar(uint64_t done, uint64_t total) const {
  if (total == 0)
    return {};
  std::string text = fmt::format(": {}%", 100 * done / total);
  const std::chrono::duration<double> elapsed = Clock::now() - started;
  if (elapsed < 1s || done == doneAtStart || done >= total)
    return text;
  const double perUnit = elapsed.count() / static_cast<double>(done - doneAtStart);
  return fmt::format("{}, {} left", text,
                     runtime::formatDuration(perUnit * static_cast<double>(total - done)));
}

void Reporter::say(std::string_view message) {
  statusLine.print(fmt::format("heddle: {}\n", message));
}

} // namespace heddle
