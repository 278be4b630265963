#include "runtime/tools/translator/Progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace heddle::runtime {
namespace {

constexpr std::chrono::milliseconds interval{250};

std::string inWords(double duration) {
  const auto seconds = static_cast<std::int64_t>(std::ceil(duration));
  if (seconds < 60)
    return fmt::format("{} s", seconds);
  if (seconds < 3600)
    return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

} // namespace

Progress::Progress() : onTerminal(isatty(STDERR_FILENO) != 0), nextUpdate(start + interval) {}

void Progress::show(double share, std::int64_t lines) {
  const Clock::time_point now = Clock::now();
  if (!onTerminal || share <= 0 || now < start + interval || (visible && now < nextUpdate))
    return;
  const double elapsed = std::chrono::duration<double>(now - start).count();
  const std::string text =
      fmt::format("\r{}%, {} lines, {} left\x1b[K", static_cast<int>(100 * share), lines,
                  inWords(elapsed * (1 - share) / share));
  std::fputs(text.c_str(), stderr);
  visible = true;
  nextUpdate = now + interval;
}

void Progress::erase() {
  if (visible)
    std::fputs("\r\x1b[K", stderr);
  visible = false;
}

} // namespace heddle::runtime
