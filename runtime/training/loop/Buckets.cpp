#include "runtime/training/loop/Buckets.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <future>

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

} // namespace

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

void sumGradients(Learner &learner, Team &team,
                  const std::function<void(const Learner::StageHandler &)> &backward) {
  if (team.size() == 1)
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
      team.sum(gradients.subspan(bucket.first, bucket.count));
    }
  };

  // A thread, since MPI moves a message on only while it is being called.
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

void broadcastImage(Learner &learner, heddle_state image, Team &team) {
  changeImage(learner, image,
              [&](std::span<float> floats) { team.broadcast(std::as_writable_bytes(floats)); });
}

} // namespace heddle::runtime
