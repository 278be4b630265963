#pragma once

#include "runtime/Program.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace heddle::runtime {

/// All the settings of a run. A checkpoint stores them, except where a comment says otherwise, and
/// the stored ones are the defaults when the run is resumed.
struct Recipe {
  /// The limits, of which 0 is none. They are not stored: each command gives its own. Steps and
  /// epochs count from the start of the run, and seconds from the start of the command.
  std::int64_t steps = 0, epochs = 0;
  double maxSeconds = 0;
  /// The learning rate falls to 0 over the last `cooldown` steps, or over the last `cooldownShare`
  /// of the steps or epochs. These count back from the limits, and so are not stored either.
  std::int64_t cooldown = 0;
  double cooldownShare = 0;
  /// Whether `patience` applies to this command. It is not stored.
  bool mayStopEarly = true;
  /// Whether a flag of any command asked for patience or for held-out pairs.
  bool asksToStopEarly = false;
  /// The run stops after this many validations in a row that do not lower the loss; 0 is never.
  int patience = 10;

  /// How many training pairs to validate on, if there is no validation corpus. If it is not set,
  /// the number suits the size of the corpus.
  std::optional<std::int64_t> holdOut = std::nullopt;
  /// Whether aligned files may begin with a line that names their sides, which is then skipped.
  bool skipsHeaders = true;

  /// The target tokens in a batch, and the batches in a step.
  int batchTokens = 2048, accumulate = 1;
  /// The tokens in one forward and backward pass. A few hundred rows keep a CPU's matrix products
  /// busy, and more only push activations out of the cache.
  int chunkTokens = 768;
  /// Whether a pass takes a whole step in place of `chunkTokens`, as suits a GPU. It is not stored,
  /// since a run may move to another device.
  bool wholeStepChunks = false;
  /// The most tokens on either side of a pair, unless the model takes fewer.
  int maxLength = 256;
  bool shuffle = true;
  std::uint64_t seed = 1;

  /// The peak of the learning rate, which it reaches after `warmup` steps.
  double learningRate = 0.001;
  /// Whether each row of weights scales the rate by its root mean square, where that is below 1.
  bool relative = false;
  std::int64_t warmup = 500;
  double labelSmoothing = 0.1;
  double clipNorm = 1, weightDecay = 0;
  double beta1 = 0.9, beta2 = 0.98, epsilon = 1e-8;

  /// The steps between checkpoints. With 0, they are a few minutes apart. A validation saves too.
  std::int64_t saveEvery = 0;
  /// The steps between validations. With 0, they come at the ends of epochs.
  std::int64_t validateEvery = 0;
  std::int64_t reportEvery = 50;
  /// A validation also tries the mean of the weights at this many of the latest validations.
  int average = 10;

  /// A run that nothing else would end takes this many epochs or steps, whichever is longer.
  std::int64_t defaultEpochs = 20, defaultSteps = 2000;
  /// The end of an epoch is validated only after this many training tokens for each validation
  /// token. A token costs twice as much to validate as to train on, so 20 makes that a tenth.
  std::int64_t trainedPerValidated = 20;
  /// Whether the run began with the defaults of `forTuning`.
  bool tuning = false;

  /// The defaults for a pretrained model, with the rate and the smoothing of its family.
  static Recipe forTuning(double learningRate, double labelSmoothing);

  [[nodiscard]] std::int64_t stepTokens() const { return std::int64_t{batchTokens} * accumulate; }
  /// The tokens in one pass. A whole step has room for sources that are longer than their targets,
  /// up to a size that fills any GPU. Free memory plays no part, so that a run can be repeated.
  [[nodiscard]] int tokensPerChunk() const {
    return wholeStepChunks ? static_cast<int>(std::min<std::int64_t>(stepTokens() * 3 / 2, 8192))
                           : chunkTokens;
  }
  /// The learning rate is peak * min(step / warmup, sqrt(warmup / step)), or the peak throughout if
  /// there is no warm-up. The cooldown multiplies that by a ramp that would reach 0 one step after
  /// the last. Steps count from 1, and `epoch` is the point at which this step begins.
  [[nodiscard]] double rateAt(std::int64_t step, double epoch = 0) const;
  /// The optimiser's settings for `step`, whose gradients are a sum over `tokens` target tokens.
  [[nodiscard]] heddle_settings settingsAt(std::int64_t step, std::int64_t tokens,
                                           double epoch = 0) const;
};

} // namespace heddle::runtime
