#include "runtime/training/loop/DataParallel.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cmath>
#include <future>
#include <vector>

namespace heddle::runtime {
namespace {

/// Lets `change` work on an image where it is, or else on a copy that then goes back.
void changeImage(Learner &learner, heddle_state image,
                 const std::function<void(std::span<float>)> &change) {
  if (const std::span<float> floats = learner.inPlace(image); !floats.empty())
    return change(floats);
  std::vector<float> copy = learner.download(image);
  change(copy);
  learner.upload(image, copy);
}

/// Replaces `image` in every rank with the root's.
void broadcastImage(Learner &learner, heddle_state image, ProcessGroup &group) {
  changeImage(learner, image,
              [&](std::span<float> floats) { group.broadcast(std::as_writable_bytes(floats)); });
}

/// A range of the gradients, which is sent as one message.
struct Bucket {
  /// The range is counted in floats.
  std::size_t first = 0, count = 0;
  /// The stage of the backward pass after which all of the range is complete.
  int stage = 0;
};

/// Cuts the gradients into buckets, in the order in which the backward pass completes them.
std::vector<Bucket> bucketsOf(const Learner &learner) {
  const std::span<const heddle_parameter> learned = learner.parameters(HEDDLE_GRADIENTS);
  const auto endOf = [](const heddle_parameter &x) -> std::size_t {
    return (x.offset / sizeof(float)) + (x.rows * x.pitch);
  };
  // 4 MB keeps a network busy for far longer than its latency. A small model still gets several.
  const std::size_t ample = std::min<std::size_t>(1 << 20, endOf(learned.back()) / 8);

  std::vector<Bucket> buckets;
  for (const heddle_parameter &parameter : learned) {
    if (buckets.empty() || buckets.back().count >= ample)
      buckets.push_back({.first = parameter.offset / sizeof(float)});
    Bucket &bucket = buckets.back();
    bucket.count = endOf(parameter) - bucket.first;
    bucket.stage = std::max(bucket.stage, static_cast<int>(parameter.stage));
  }
  std::ranges::sort(buckets, {}, [](const Bucket &x) { return std::pair(x.stage, x.first); });
  return buckets;
}

} // namespace

void sumGradients(Learner &learner, ProcessGroup &group,
                  const std::function<void(const Learner::StageHandler &)> &backward) {
  if (group.size() == 1)
    return backward({});

  std::atomic<int> reached = 0;
  const auto reach = [&](int stage) {
    reached = stage;
    reached.notify_one();
  };
  const std::vector<Bucket> buckets = bucketsOf(learner);
  const auto send = [&](std::span<float> gradients) {
    for (const Bucket &bucket : buckets) {
      for (int stage = reached; stage < bucket.stage; stage = reached)
        reached.wait(stage);
      group.allReduce(gradients.subspan(bucket.first, bucket.count));
    }
  };

  // Sending takes a thread of its own, since MPI makes progress only while it is being called.
  const bool overlaps = !learner.inPlace(HEDDLE_GRADIENTS).empty();
  std::future<void> sending = std::async(overlaps ? std::launch::async : std::launch::deferred,
                                         [&] { changeImage(learner, HEDDLE_GRADIENTS, send); });
  try {
    backward(reach);
  } catch (...) {
    reach(INT_MAX);
    throw;
  }
  reach(INT_MAX);
  sending.get();
}

void DataParallel::synchronize(bool resumed) {
  const Fingerprint own{data.size(), data.checksum()};
  if (const Fingerprint roots = group.fromRoot(own); roots != own)
    throw Error("rank {} has read another corpus than rank 0, of {} pairs against {}; all must see "
                "the same files",
                group.rank(), own.pairs, roots.pairs);
  if (group.size() == 1 || !group.fromRoot(resumed))
    return;
  for (const heddle_state image : {HEDDLE_VALUES, HEDDLE_FIRST_MOMENTS, HEDDLE_SECOND_MOMENTS})
    broadcastImage(learner, image, group);
  learner.prepare();
}

DataParallel::Outcome DataParallel::takeStep(std::int64_t step, Position &position) {
  group.fromRoot(StepOrder{step, position});
  return runShard(step, position, /*interrupted=*/false);
}

void DataParallel::work(const std::function<bool()> &wantsToStop) {
  synchronize(false);
  for (StepOrder order; (order = group.fromRoot(order)).step > 0;)
    runShard(order.step, order.position, wantsToStop());
}

DataParallel::Outcome DataParallel::runShard(std::int64_t step, Position &position,
                                             bool interrupted) {
  const double epoch = position.epoch + (static_cast<double>(position.pair) / data.size());
  const Batch batch = batches.take(position, step, {group.rank(), group.size()});
  const auto chunks = chunksOf(batch.examples, recipe.tokensPerChunk());
  const auto smoothing = static_cast<float>(recipe.labelSmoothing);
  Loss own;
  for (std::size_t chunk = 0; chunk + 1 < chunks.size(); ++chunk)
    own += learner.accumulate(chunks[chunk], smoothing);
  sumGradients(learner, group, [&](const Learner::StageHandler &onStage) {
    if (!chunks.empty())
      own += learner.accumulate(chunks.back(), smoothing, onStage);
  });

  std::array sums{own.smoothed, own.plain, static_cast<double>(own.tokens), interrupted ? 1.0 : 0};
  group.allReduce(sums);
  Outcome outcome{.loss = {sums[0], sums[1], std::llround(sums[2])},
                  .learningRate = recipe.rateAt(step, epoch),
                  .interrupted = sums[3] > 0};
  if (outcome.loss.isFinite())
    outcome.gradientNorm = learner.update(recipe.settingsAt(step, outcome.loss.tokens, epoch));
  return outcome;
}

} // namespace heddle::runtime
