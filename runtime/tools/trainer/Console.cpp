#include "runtime/tools/trainer/Console.h"

#include "runtime/support/Process.h"

#include <fmt/format.h>

namespace heddle::runtime {
namespace {

std::string statusOf(const Report &report) {
  return fmt::format("step {}  epoch {:.1f}  loss {:.4f}  {:.0f} tokens/s  {}{} left", report.step,
                     report.epoch, report.loss, report.tokensPerSecond,
                     report.openEnded ? "at least " : "", formatDuration(report.secondsLeft));
}

std::string validationOf(const Report &report) {
  const ValidationResult &result = *report.validation;
  const std::string average =
      result.averageLoss ? fmt::format(", averaged {:.4f}", *result.averageLoss) : "";
  return fmt::format("step {}  validation loss {:.4f}{}  BLEU {:.2f}", report.step,
                     result.currentLoss, average, result.score.bleu);
}

} // namespace

void Console::notice(const std::string &sentence) { statusLine.print(sentence + '\n'); }

void Console::progress(const Report &report) { statusLine.show(statusOf(report)); }

void Console::progress(const std::string &status) { statusLine.show(status); }

void Console::report(const Report &report) {
  if (!statusLine.isOnTerminal())
    notice(statusOf(report));
  if (report.validation)
    notice(validationOf(report));
}

bool Console::wantsToStop() const { return stopSignalCame(); }

} // namespace heddle::runtime
