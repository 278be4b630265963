#include "runtime/training/loop/Validator.h"

#include "runtime/exec/Thread.h"
#include "runtime/search/Scheduler.h"
#include "runtime/session/FrameTokens.h"
#include "runtime/training/metrics/TextMetrics.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// Greedy search has one row for each sentence, so this fills as many rows as a translator does.
constexpr int sentencesInFlight = 128;

/// Replaces the weights with their mean with the snapshots. Frozen ones stay the same to the bit.
void averageWith(Learner &learner, std::span<const std::int64_t> steps,
                 const Checkpoints &checkpoints) {
  std::vector<CheckpointFile> snapshots;
  for (const std::int64_t step : steps)
    snapshots.push_back(checkpoints.openWeights(Checkpoints::Kind::Snapshot, step));
  for (const heddle_parameter &parameter : learner.parameters(HEDDLE_GRADIENTS)) {
    std::vector<float> sum = learner.download(HEDDLE_VALUES, parameter.name);
    for (const CheckpointFile &snapshot : snapshots)
      snapshot.read(parameter.name, [&](std::span<const float> values) {
        std::ranges::transform(sum, values, sum.begin(), std::plus());
      });
    for (float &value : sum)
      value /= static_cast<float>(snapshots.size() + 1);
    learner.upload(HEDDLE_VALUES, parameter.name, sum);
  }
}

} // namespace

ValidationResult
Validator::validate(const RunState &state, const Checkpoints &checkpoints,
                    const std::function<void(const ValidationScore &)> &withBetter) {
  ValidationResult result;
  result.currentLoss = loss();
  if (!std::isfinite(result.currentLoss))
    throw Diverged("step {}: the validation loss is not finite", state.step);
  result.score = {.step = state.step, .loss = result.currentLoss};

  std::vector<float> setAside;
  const auto restore = [&] {
    if (!setAside.empty())
      learner.upload(HEDDLE_VALUES, std::exchange(setAside, {}));
  };
  if (const int earlier = std::min<int>(recipe.average - 1, std::ssize(state.snapshots));
      earlier > 0) {
    setAside = learner.learnedValues();
    averageWith(learner, std::span(state.snapshots).last(earlier), checkpoints);
    result.averageLoss = loss();
    if (*result.averageLoss < result.currentLoss)
      result.score = {.step = state.step, .averaged = earlier + 1, .loss = *result.averageLoss};
    else
      restore();
  }

  learner.decode(
      [&](const Model &model) { runOnOwnStack([&] { result.score.bleu = bleu(model); }); });
  withBetter(result.score);
  restore();
  return result;
}

double Validator::loss() {
  Loss sum;
  for (const std::span<const Example> chunk : chunksOf(pairs.examples, recipe.tokensPerChunk()))
    sum += learner.evaluate(chunk);
  return sum.plain / sum.tokens;
}

double Validator::bleu(const Model &model) const {
  BatchOptions batch = batchFor(model.device, sentencesInFlight);
  // A trainer's rows have room for the backward pass, even when it only translates.
  batch.encodeTokens = std::min(batch.encodeTokens, recipe.tokensPerChunk());
  Engine engine(model, {.beamSize = 1, .scored = false}, batch);
  std::vector<std::string> references(data.size());
  for (std::int64_t pair = 0; pair < data.size(); ++pair)
    references[pair] = data.textsOf(pair).target;
  Bleu bleu(bleuTokenizerFor(references));
  const FrameTokens frame(model.program, tokenizer);
  const auto tryAdd = [&](std::int64_t pair) {
    const std::span source = pairs.examples[pair].source;
    return engine.tryAdd(pair, source, {.frame = frame.measure(source)});
  };
  for (std::int64_t next = 0; next < data.size() || engine.size() > 0;) {
    while (next < data.size() && tryAdd(next))
      ++next;
    engine.step([&](std::int64_t pair, const Hypothesis &hypothesis) {
      bleu.add(tokenizer.decode(hypothesis.tokens), references[pair]);
    });
  }
  return bleu.score();
}

} // namespace heddle::runtime
