#pragma once

#include "runtime/training/store/RunState.h"

#include <cstdint>
#include <optional>

namespace heddle::runtime {

/// Decides when a run validates and when it ends. It counts steps and tokens and reads no clock, so
/// a run does the same on any machine, wherever it is stopped and resumed.
class RunSchedule {
public:
  /// `validationTokens` is 0 if there is no validation set.
  RunSchedule(const Recipe &recipe, std::int64_t epochTokens, std::int64_t validationTokens);

  [[nodiscard]] bool validationDue(const RunState &state) const;
  /// Notes in `state` that it has been validated, with this loss.
  void recordValidation(RunState &state, double loss) const;

  /// Why the run is complete, if it is.
  [[nodiscard]] std::optional<std::string> reasonToEnd(const RunState &state) const;
  /// About how many target tokens there are to the limit on steps or epochs, if there is one.
  [[nodiscard]] std::optional<double> tokensToLimit(const RunState &state) const;
  /// About how many target tokens must pass before the run can stop early.
  [[nodiscard]] double tokensToEarlyStop(const RunState &state) const;

private:
  const Recipe &recipe;
  std::int64_t epochTokens, validationTokens;
  /// These two are estimates: the steps in an epoch, and the target tokens in a step.
  std::int64_t epochSteps;
  double stepTokens;
  std::int64_t epochLimit;
};

} // namespace heddle::runtime
