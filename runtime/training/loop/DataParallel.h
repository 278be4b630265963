// Data-parallel training. Each rank has the whole model, computes the gradient of its shard of a
// batch, and makes the same update from the sum of all the ranks' gradients.
#pragma once

#include "runtime/exec/Learner.h"
#include "runtime/training/loop/ProcessGroup.h"
#include "runtime/training/store/RunState.h"

#include <functional>

namespace heddle::runtime {

/// Runs `backward`, which makes this rank's last backward pass of a step with the handler that it
/// is given, and sums the learner's gradients over the group. If they are on the host, those that
/// are complete are sent while the pass goes on.
void sumGradients(Learner &learner, ProcessGroup &group,
                  const std::function<void(const Learner::StageHandler &)> &backward);

/// Takes training steps in all ranks at once. Workers keep no state of the run, since the root
/// tells them each step to take. So a run can be resumed with any number of ranks.
class DataParallel {
public:
  /// The outcome of a step, over all ranks.
  struct Outcome {
    Loss loss;
    /// If this or the loss is not finite, the weights have not been changed.
    float gradientNorm = 0;
    double learningRate = 0;
    /// Whether a worker has been asked to stop.
    bool interrupted = false;
  };

  DataParallel(const Dataset &data, const Recipe &recipe, Learner &learner, ProcessGroup &group)
      : data(data), recipe(recipe), batches(data, recipe), learner(learner), group(group) {}

  /// The root calls this before the first step. If it has resumed a run, the workers get its
  /// weights and Adam's moments. Throws Error in a worker that has read another corpus.
  void synchronize(bool resumed);
  /// The root calls this for each step. The step's batch begins at `position`, which it advances.
  Outcome takeStep(std::int64_t step, Position &position);
  /// The root calls this after the last step.
  void stopWorkers() { group.fromRoot(StepOrder{}); }

  /// A worker calls only this, which takes the root's steps until there are no more.
  void work(const std::function<bool()> &wantsToStop);

private:
  /// What the root sends to the workers before each step.
  struct StepOrder {
    /// This is 0 if there are no more steps.
    std::int64_t step = 0;
    Position position;
  };

  Outcome runShard(std::int64_t step, Position &position, bool interrupted);

  const Dataset &data;
  const Recipe &recipe;
  Batches batches;
  Learner &learner;
  ProcessGroup &group;
};

} // namespace heddle::runtime
