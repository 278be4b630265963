#pragma once

#include "runtime/support/Terminal.h"
#include "runtime/training/metrics/Report.h"

#include <string>

namespace heddle::runtime {

/// Shows a run on standard error. A terminal gets a status line and a line for each validation, and
/// a file gets a line for each report too. It asks the run to stop once a stop signal has come.
class Console final : public RunObserver {
public:
  void notice(const std::string &sentence) override;
  void progress(const Report &report) override;
  void progress(const std::string &status) override;
  void report(const Report &report) override;
  [[nodiscard]] bool wantsToStop() const override;

private:
  StatusLine statusLine;
};

} // namespace heddle::runtime
