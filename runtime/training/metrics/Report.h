// What a run reports as it goes, and the interface through which it does so.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace heddle::runtime {

/// How one set of weights did on the validation set.
struct ValidationScore {
  std::int64_t step = 0;
  /// The weights are the mean of this many snapshots, of which the last is that of `step`.
  int averaged = 1;
  /// The cross-entropy in nats a target token, without label smoothing.
  double loss = std::numeric_limits<double>::max();
  double bleu = 0;
};

/// A validation tries the current weights, and their mean with the latest snapshots.
struct ValidationResult {
  double currentLoss = 0;
  std::optional<double> averageLoss;
  /// The score of the one that has the lower loss.
  ValidationScore score;
};

/// Where a run stands. Its means are over the steps since the last report.
struct Report {
  std::int64_t step = 0, targetTokens = 0;
  /// The epochs done, with their fraction, and the seconds spent, since the start of the run.
  double epoch = 0, seconds = 0;
  /// Both are in nats a target token, with dropout. Only `loss` has label smoothing.
  double loss = 0, crossEntropy = 0;
  double learningRate = 0, gradientNorm = 0;
  /// This counts the time of the steps alone, without validating and saving.
  double tokensPerSecond = 0;
  std::optional<ValidationResult> validation;

  double secondsLeft = 0;
  /// Whether only early stopping will end the run, so that `secondsLeft` is a lower bound.
  bool openEnded = false;
};

/// Is told how a run goes, and can ask it to stop.
class RunObserver {
public:
  RunObserver() = default;
  virtual ~RunObserver() = default;
  RunObserver(const RunObserver &) = delete;
  RunObserver &operator=(const RunObserver &) = delete;

  /// Receives a message for the user.
  virtual void notice(const std::string &sentence) = 0;
  /// Is called after every step.
  virtual void progress(const Report &report) = 0;
  /// Is called during other work that takes a while, such as scoring.
  virtual void progress(const std::string &status) = 0;
  /// Is called for each line of the log.
  virtual void report(const Report &report) = 0;
  /// The run asks this between steps.
  [[nodiscard]] virtual bool wantsToStop() const = 0;
};

} // namespace heddle::runtime
