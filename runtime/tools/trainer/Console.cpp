#include "runtime/tools/trainer/Console.h"

#include "runtime/support/Terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace heddle::runtime {
namespace {

constexpr std::chrono::milliseconds redrawPeriod{200};

std::atomic<bool> signalled = false;

bool onTerminal() {
  const char *kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

/// A line that wrapped could not be drawn over.
std::string fitToTerminal(const std::string &line) {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? line.substr(0, size.ws_col - 1) : line;
}

std::string formatTime(double time) {
  const std::int64_t seconds = std::llround(time);
  if (seconds >= 3600)
    return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
  if (seconds >= 60)
    return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}s", seconds);
}

std::string statusOf(const Report &report) {
  return fmt::format("step {}  epoch {:.1f}  loss {:.4f}  {:.0f} tokens/s  {}{} left", report.step,
                     report.epoch, report.loss, report.tokensPerSecond,
                     report.openEnded ? "at least " : "", formatTime(report.secondsLeft));
}

std::string validationOf(const Report &report) {
  const Verdict &verdict = *report.validation;
  const std::string average =
      verdict.averageLoss ? fmt::format(", averaged {:.4f}", *verdict.averageLoss) : "";
  return fmt::format("step {}  validation loss {:.4f}{}  BLEU {:.2f}", report.step,
                     verdict.currentLoss, average, verdict.score.bleu);
}

} // namespace

Console::Console() : terminal(onTerminal()) {}

Console::~Console() { replaceStatus(""); }

void Console::catchSignals() {
  // A second signal does no more than the first: a terminal and a parent may both send one.
  // mpirun passes on SIGUSR1 alone without soon following it with SIGKILL.
  for (const int number : {SIGINT, SIGTERM, SIGUSR1})
    std::signal(number, [](int) { signalled = true; });
}

void Console::notice(const std::string &sentence) { replaceStatus(sentence + '\n'); }

void Console::progress(const Report &report) { progress(statusOf(report)); }

void Console::progress(const std::string &status) {
  const auto now = std::chrono::steady_clock::now();
  if (!terminal || now < nextRedraw)
    return;
  nextRedraw = now + redrawPeriod;
  replaceStatus(fitToTerminal(status));
}

void Console::report(const Report &report) {
  if (!terminal)
    notice(statusOf(report));
  if (report.validation)
    notice(validationOf(report));
}

bool Console::wantsToStop() const { return signalled; }

void Console::replaceStatus(const std::string &text) const {
  // A failure is ignored: a reader that has gone away is no reason to stop training.
  std::fprintf(stderr, "%s%s", terminal ? "\r\033[K" : "", printable(text).c_str());
}

} // namespace heddle::runtime
