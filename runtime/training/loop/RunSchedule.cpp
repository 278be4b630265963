#include "runtime/training/loop/RunSchedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// An epoch of a tiny corpus is a step or two, which is too few to tell whether the loss falls.
constexpr std::int64_t fewestStepsBetween = 20;
/// The least fall of the loss that counts as progress, in nats a token. On an easy task the loss
/// creeps towards 0 for ever.
constexpr double leastProgress = 1e-3;

std::int64_t divideUp(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

} // namespace

RunSchedule::RunSchedule(const Recipe &recipe, std::int64_t epochTokens,
                         std::int64_t validationTokens)
    : recipe(recipe), epochTokens(epochTokens), validationTokens(validationTokens),
      epochSteps(divideUp(epochTokens, recipe.stepTokens())),
      stepTokens(static_cast<double>(epochTokens) / epochSteps), epochLimit(recipe.epochs) {
  const bool stopsEarly = validationTokens > 0 && recipe.mayStopEarly && recipe.patience > 0;
  if (recipe.steps == 0 && recipe.epochs == 0 && recipe.maxSeconds == 0 && !stopsEarly)
    epochLimit = std::max(recipe.defaultEpochs, divideUp(recipe.defaultSteps, epochSteps));
}

bool RunSchedule::validationDue(const RunState &state) const {
  if (validationTokens == 0)
    return false;
  if (recipe.validateEvery > 0)
    return state.step % recipe.validateEvery == 0;
  return state.position.pair == 0 && state.step - state.validatedStep >= fewestStepsBetween &&
         state.targetTokens - state.validatedTokens >=
             recipe.trainedPerValidated * validationTokens;
}

void RunSchedule::recordValidation(RunState &state, double loss) const {
  state.validatedStep = state.step;
  state.validatedTokens = state.targetTokens;
  if (loss < state.plateau - leastProgress) {
    state.plateau = loss;
    state.stalls = 0;
  } else if (state.step > recipe.warmup) { // In the warm-up, the rate may be too low to help.
    ++state.stalls;
  }
}

std::optional<std::string> RunSchedule::reasonToEnd(const RunState &state) const {
  if (recipe.steps > 0 && state.step >= recipe.steps)
    return fmt::format("reached --steps {}", recipe.steps);
  if (epochLimit > 0 && state.position.epoch >= epochLimit)
    return fmt::format("reached --epochs {}", epochLimit);
  if (recipe.mayStopEarly && recipe.patience > 0 && state.stalls >= recipe.patience)
    return fmt::format("stopping early, after {} validations without progress (see --patience)",
                       state.stalls);
  return std::nullopt;
}

std::optional<double> RunSchedule::tokensToLimit(const RunState &state) const {
  const double bySteps = (recipe.steps - state.step) * stepTokens;
  const double byEpochs = (static_cast<double>(epochLimit) * epochTokens) - state.targetTokens;
  if (recipe.steps > 0)
    return epochLimit > 0 ? std::min(bySteps, byEpochs) : bySteps;
  return epochLimit > 0 ? std::optional(byEpochs) : std::nullopt;
}

double RunSchedule::tokensToEarlyStop(const RunState &state) const {
  const std::int64_t epochsBetween =
      std::max(divideUp(fewestStepsBetween, epochSteps),
               divideUp(recipe.trainedPerValidated * validationTokens, epochTokens));
  const std::int64_t stepsBetween =
      recipe.validateEvery > 0 ? recipe.validateEvery : epochsBetween * epochSteps;
  const std::int64_t end = std::max(state.validatedStep, recipe.warmup) +
                           ((recipe.patience - state.stalls) * stepsBetween);
  return (end - state.step) * stepTokens;
}

} // namespace heddle::runtime
