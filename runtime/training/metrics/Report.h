#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace heddle::runtime {

/// How some weights did on the validation set.
struct Grade {
  std::int64_t step = 0;
  /// The weights are the mean of this many snapshots, up to that step's.
  int averaged = 1;
  /// Nats a target token, without smoothing.
  double loss = std::numeric_limits<double>::max();
  double bleu = 0;
};

/// The outcome of one validation.
struct Verdict {
  /// The losses of the current weights, and of their mean with the latest snapshots.
  double currentLoss = 0;
  std::optional<double> averageLoss;
  /// Of the better of the two.
  Grade score;
};

/// Where a run stands. Its means are over the steps since the last report.
struct Report {
  std::int64_t step = 0, targetTokens = 0;
  /// Whole and part epochs done, and seconds spent, since the start of the run.
  double epoch = 0, seconds = 0;
  /// Nats a target token, with dropout; with and without label smoothing.
  double loss = 0, crossEntropy = 0;
  double learningRate = 0, gradientNorm = 0;
  /// Of the steps alone, without validating and saving.
  double tokensPerSecond = 0;
  std::optional<Verdict> validation;

  double secondsLeft = 0;
  /// Only early stopping will end the run, and `secondsLeft` is the least that it can take.
  bool openEnded = false;
};

} // namespace heddle::runtime
