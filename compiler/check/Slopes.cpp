#include "compiler/check/Slopes.h"

#include <cmath>
#include <numeric>
#include <random>

namespace heddle {
namespace {

CompileOptions forTraining(CompileOptions options) {
  options.artifact = Artifact::TrainingProgram;
  options.precision = Precision::F32;
  options.narrowTraining = false;
  return options;
}

double innerProduct(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

/// A direction whose elements are about 1 in size. It follows the gradient, where the signal is,
/// and has a random part, in case the gradient misses something.
std::vector<float> directionFor(std::span<const float> gradient) {
  const double size =
      std::sqrt(innerProduct(gradient, gradient) / static_cast<double>(gradient.size()));
  std::minstd_rand random(gradient.size());
  std::vector<float> direction;
  for (const float slope : gradient)
    direction.push_back(static_cast<float>((size > 0 ? slope / size : 0) +
                                           (random() > std::minstd_rand::max() / 2 ? 0.5 : -0.5)));
  return direction;
}

} // namespace

Slopes::Slopes(LoadedModel &model, CompileOptions options, const Pairs &pairs)
    : specimen(model, forTraining(std::move(options))), learner(specimen.model),
      labels(pairs.targets) {
  const bool readsSource = specimen.model.variant.encode != nullptr;
  for (auto [source, target] : llvm::zip(pairs.sources, labels)) {
    // Backwards: at a trained model's own output, the loss is too flat to show a slope.
    target.erase(target.begin());
    std::ranges::reverse(target);
    target.push_back(static_cast<runtime::Token>(specimen.model.program.end_token));
    examples.push_back({std::span(source).first(readsSource ? source.size() : 0), target});
  }
  const runtime::Loss loss = learner.accumulate(examples);
  noise = 1e-6 * (loss.smoothed + static_cast<double>(loss.tokens));
}

Slopes::Change Slopes::along(const std::string &parameter) {
  const std::vector<float> values = learner.download(HEDDLE_VALUES, parameter);
  const std::vector<float> gradient = learner.download(HEDDLE_GRADIENTS, parameter);
  const std::vector<float> direction = directionFor(gradient);
  const double slope = std::abs(innerProduct(gradient, direction));
  if (!std::isfinite(slope))
    return {.predicted = slope, .measured = 0, .agrees = false};

  // A step must rise above the noise, yet stay clear of curves and kinks.
  Change change{};
  for (const double scale : {1.0, 0.2, 0.04}) {
    change = step(parameter, values, gradient, direction,
                  scale * std::min(0.02, 500 * noise / std::max(slope, 1e-30)));
    if (change.agrees)
      break;
  }
  learner.upload(HEDDLE_VALUES, parameter, values);
  return change;
}

Slopes::Change Slopes::step(const std::string &parameter, std::span<const float> values,
                            std::span<const float> gradient, std::span<const float> direction,
                            double size) {
  Change change{};
  for (const double side : {1, -1}) {
    std::vector<float> moved(values.size());
    for (size_t i = 0; i < moved.size(); i++) {
      moved[i] = static_cast<float>(values[i] + side * size * direction[i]);
      // By the step as it was rounded.
      change.predicted += side * gradient[i] * (moved[i] - values[i]);
    }
    learner.upload(HEDDLE_VALUES, parameter, moved);
    change.measured += side * learner.evaluate(examples).smoothed;
  }
  change.agrees =
      std::abs(change.measured - change.predicted) <= 0.02 * std::abs(change.predicted) + noise;
  return change;
}

} // namespace heddle
