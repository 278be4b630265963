#include "runtime/training/Validator.h"

#include "runtime/search/Batching.h"
#include "runtime/training/Bleu.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// Greedy search has one row for each, so this is a translator's batch at its usual beam size.
constexpr int sentencesInFlight = 128;

Tensors meanOf(Tensors sum, std::span<const std::int64_t> snapshots,
               const Checkpoints &checkpoints) {
  for (const std::int64_t step : snapshots)
    for (const auto &[name, tensor] : checkpoints.loadWeights(Checkpoints::Kind::Snapshot, step)) {
      std::vector<float> &values = sum.at(name).values;
      std::ranges::transform(values, tensor.values, values.begin(), std::plus());
    }
  for (auto &[name, tensor] : sum)
    for (float &value : tensor.values)
      value /= static_cast<float>(snapshots.size() + 1);
  return sum;
}

} // namespace

std::pair<Verdict, Tensors> Validator::judge(const RunState &state,
                                             const Checkpoints &checkpoints) {
  const Tensors current = downloadTensors(learner, HEDDLE_VALUES);
  Verdict verdict;
  verdict.currentLoss = loss();
  if (!std::isfinite(verdict.currentLoss))
    throw Diverged("step {}: the validation loss is not finite", state.step);
  verdict.score = {.step = state.step, .loss = verdict.currentLoss};
  Tensors winner = current;

  const int earlier = std::min<int>(recipe.average - 1, std::ssize(state.snapshots));
  if (earlier > 0) {
    Tensors mean = meanOf(current, std::span(state.snapshots).last(earlier), checkpoints);
    uploadTensors(learner, HEDDLE_VALUES, mean);
    verdict.averageLoss = loss();
    if (*verdict.averageLoss < verdict.currentLoss) {
      verdict.score = {.step = state.step, .averaged = earlier + 1, .loss = *verdict.averageLoss};
      winner = std::move(mean);
    }
  }

  uploadTensors(learner, HEDDLE_VALUES, winner);
  verdict.score.bleu = bleu();
  uploadTensors(learner, HEDDLE_VALUES, current);
  return {verdict, std::move(winner)};
}

double Validator::loss() {
  std::vector<Example> examples(data.size());
  for (std::int64_t pair = 0; pair < data.size(); ++pair)
    examples[pair] = data[pair];
  Loss sum;
  for (const std::span<const Example> chunk : chunksOf(examples, recipe.chunkTokens))
    sum += learner.evaluate(chunk);
  return sum.plain / sum.tokens;
}

double Validator::bleu() {
  const Model &model = learner.prepare();
  BatchOptions batch = batchFor(model.device, sentencesInFlight);
  // A trainer's rows have room for the backward pass, even when it only translates.
  batch.encodeTokens = std::min(batch.encodeTokens, recipe.chunkTokens);
  Engine engine(model, {.beamSize = 1, .scored = false}, batch);
  Bleu bleu;
  for (std::int64_t next = 0; next < data.size() || engine.size() > 0;) {
    while (next < data.size() && engine.tryAdd(next, data[next].source))
      ++next;
    engine.step([&](std::int64_t pair, const Hypothesis &hypothesis) {
      bleu.add(tokenizer.decode(hypothesis.tokens), data.references()[pair]);
    });
  }
  return bleu.score();
}

} // namespace heddle::runtime
