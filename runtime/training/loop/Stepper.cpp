#include "runtime/training/loop/Stepper.h"

#include "runtime/training/loop/Buckets.h"

#include <cmath>

namespace heddle::runtime {

void Stepper::muster(bool resumed) {
  const Fingerprint own{data.size(), data.checksum()};
  if (const Fingerprint leaders = team.leaders(own); leaders != own)
    throw Error("rank {} has read another corpus than rank 0, of {} pairs against {}; all must see "
                "the same files",
                team.rank(), own.pairs, leaders.pairs);
  if (team.size() == 1 || !team.leaders(resumed))
    return;
  for (const heddle_state image : {HEDDLE_VALUES, HEDDLE_FIRST_MOMENTS, HEDDLE_SECOND_MOMENTS})
    broadcastImage(learner, image, team);
  learner.prepare();
}

Stepper::Outcome Stepper::lead(std::int64_t step, Position &position) {
  team.leaders(Order{step, position});
  return take(step, position, /*interrupted=*/false);
}

void Stepper::follow(const std::function<bool()> &wantsToStop) {
  muster(false);
  for (Order order; (order = team.leaders(order)).step > 0;)
    take(order.step, order.position, wantsToStop());
}

Stepper::Outcome Stepper::take(std::int64_t step, Position &position, bool interrupted) {
  const double epoch = position.epoch + (static_cast<double>(position.pair) / data.size());
  const Batch batch = batches.take(position, step, {team.rank(), team.size()});
  const auto chunks = chunksOf(batch.examples, recipe.chunkTokens);
  const auto smoothing = static_cast<float>(recipe.labelSmoothing);
  Loss own;
  for (std::size_t chunk = 0; chunk + 1 < chunks.size(); ++chunk)
    own += learner.accumulate(chunks[chunk], smoothing);
  sumGradients(learner, team, [&](const Learner::StageHandler &onStage) {
    if (!chunks.empty())
      own += learner.accumulate(chunks.back(), smoothing, onStage);
  });

  std::array sums{own.smoothed, own.plain, static_cast<double>(own.tokens), interrupted ? 1.0 : 0};
  team.sum(sums);
  Outcome outcome{.loss = {sums[0], sums[1], std::llround(sums[2])},
                  .learningRate = recipe.rateAt(step, epoch),
                  .interrupted = sums[3] > 0};
  if (outcome.loss.isFinite())
    outcome.gradientNorm = learner.update(recipe.settingsAt(step, outcome.loss.tokens, epoch));
  return outcome;
}

} // namespace heddle::runtime
