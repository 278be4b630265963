#pragma once

#include "runtime/Program.h"

#include <algorithm>
#include <cstdint>

namespace heddle::runtime {

/// How to train. A limit or a period of 0 is none, or the default that its comment gives.
struct Recipe {
  /// Counted from the start of the run, however often it was resumed.
  std::int64_t steps = 0, epochs = 0;
  /// For this invocation alone.
  double maxSeconds = 0;
  /// Validations in a row that may fail to lower the loss.
  int patience = 10;

  /// Target tokens in a batch, and batches in a step.
  int batchTokens = 2048, accumulate = 1;
  /// Tokens in one call. A few hundred rows fill a GEMM, and more only push activations out of the
  /// cache.
  int chunkTokens = 768;
  /// Most tokens on either side of a pair, unless the model takes fewer.
  int maxLength = 256;
  bool shuffle = true;
  std::uint64_t seed = 1;

  /// The peak.
  double learningRate = 0.001;
  /// Whether the rate is a share of the size of each row of weights, for rows smaller than 1.
  bool relative = false;
  std::int64_t warmup = 500, cooldown = 0;
  /// In place of `cooldown`: the share of the run, by its steps or its epochs, that it takes.
  double cooldownShare = 0;
  double labelSmoothing = 0.1;
  double clipNorm = 1, weightDecay = 0;
  double beta1 = 0.9, beta2 = 0.98, epsilon = 1e-8;

  /// In steps. By default every few minutes; always after a validation.
  std::int64_t saveEvery = 0;
  /// In steps. By default at the end of an epoch, if enough has been done since the last.
  std::int64_t validateEvery = 0;
  std::int64_t reportEvery = 50;
  /// How many validations' weights to average.
  int average = 10;

  /// For a run that nothing else would end: this many epochs, or more to make up the steps.
  std::int64_t defaultEpochs = 20, defaultSteps = 2000;
  /// Two evaluations and a greedy search cost about twice what training on the same tokens does, so
  /// with this many trained for each one validated, validation is a tenth of the work.
  std::int64_t trainedPerValidated = 20;
  /// Whether the defaults were those of `forTuning`.
  bool tuning = false;

  /// The defaults for a pretrained model, with the rate and the smoothing of its family.
  static Recipe forTuning(double learningRate, double labelSmoothing);

  [[nodiscard]] std::int64_t stepTokens() const { return std::int64_t{batchTokens} * accumulate; }
  /// The chunk that suits a GPU: a whole step, even if its sources are the longer side, up to
  /// what fills any GPU. It does not depend on the free memory, so that a run can be repeated.
  [[nodiscard]] int gpuChunkTokens() const {
    return static_cast<int>(std::min<std::int64_t>(stepTokens() * 3 / 2, 8192));
  }
  /// peak min(step / warmup, sqrt(warmup / step)), or the peak throughout if there is no warm-up;
  /// times a ramp over the cooldown that would reach 0 one step after the last. Steps count from 1,
  /// and `epoch` is where this one begins.
  [[nodiscard]] double rateAt(std::int64_t step, double epoch = 0) const;
  /// For the update that ends `step`, whose gradients are summed over `tokens`.
  [[nodiscard]] heddle_settings settingsAt(std::int64_t step, std::int64_t tokens,
                                           double epoch = 0) const;
};

} // namespace heddle::runtime
