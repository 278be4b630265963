#pragma once

#include "runtime/training/loop/Audience.h"

#include <chrono>
#include <string>

namespace heddle::runtime {

/// Shows a run on standard error: on a terminal, a line that changes and one for each validation;
/// elsewhere, a line for each report.
class Console final : public Audience {
public:
  Console();
  /// Leaves the cursor on a clean line.
  ~Console() override;

  /// From now on SIGINT, SIGTERM and SIGUSR1 ask the trainer to stop, and no longer end the
  /// process.
  static void catchSignals();

  void notice(const std::string &sentence) override;
  void progress(const Report &report) override;
  void progress(const std::string &status) override;
  void report(const Report &report) override;
  [[nodiscard]] bool wantsToStop() const override;

private:
  void replaceStatus(const std::string &text) const;

  bool terminal;
  std::chrono::steady_clock::time_point nextRedraw;
};

} // namespace heddle::runtime
