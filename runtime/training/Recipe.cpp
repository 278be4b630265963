#include "runtime/training/Recipe.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// This is above any norm whose square a float can hold.
constexpr double noClipping = 1e30;
/// Without this floor, a relative rate would never move a row of zeros, such as a new bias.
constexpr float leastRelativeScale = 1e-3F;

} // namespace

Recipe Recipe::forTuning(double learningRate, double labelSmoothing) {
  // A small corpus is learnt in an epoch or two of many small steps, and then learnt by heart. The
  // rate is low enough to need no warm-up, and each snapshot to average would be a large file.
  return {.patience = 3,
          .batchTokens = 320,
          .chunkTokens = 512,
          .learningRate = learningRate,
          .warmup = 0,
          .labelSmoothing = labelSmoothing,
          .beta2 = 0.999,
          .reportEvery = 10,
          .average = 1,
          .defaultEpochs = 3,
          .defaultSteps = 50,
          .trainedPerValidated = 4,
          .tuning = true};
}

double Recipe::rateAt(std::int64_t step, double epoch) const {
  double rate = learningRate;
  if (warmup > 0) {
    const double warmth = static_cast<double>(step) / warmup;
    rate *= std::min(warmth, 1 / std::sqrt(warmth));
  }
  if (cooldown > 0)
    rate *= std::min(1.0, static_cast<double>(steps - step + 1) / cooldown);
  if (cooldownShare > 0) {
    const double done = std::max(steps > 0 ? static_cast<double>(step - 1) / steps : 0,
                                 epochs > 0 ? epoch / epochs : 0);
    rate *= std::min(1.0, (1 - done) / cooldownShare);
  }
  return rate;
}

heddle_settings Recipe::settingsAt(std::int64_t step, std::int64_t tokens, double epoch) const {
  const auto toFloat = [](double value) { return static_cast<float>(value); };
  return {.label_smoothing = toFloat(labelSmoothing),
          .gradient_scale = toFloat(1.0 / tokens),
          .clip_norm = toFloat(clipNorm > 0 ? clipNorm : noClipping),
          .learning_rate = toFloat(rateAt(step, epoch)),
          .weight_decay = toFloat(weightDecay),
          .beta1 = toFloat(beta1),
          .beta2 = toFloat(beta2),
          .epsilon = toFloat(epsilon),
          .correction1 = toFloat(1 / (1 - std::pow(beta1, step))),
          .correction2 = toFloat(1 / (1 - std::pow(beta2, step))),
          .least_scale = relative ? leastRelativeScale : 1};
}

} // namespace heddle::runtime
