#pragma once

#include "runtime/training/loop/Team.h"
#include "runtime/training/store/RunState.h"

#include <functional>

namespace heddle::runtime {

/// Takes a team's steps. Each member has the whole model, finds the gradient of its share of a
/// batch, and makes the same update. The others keep no state of the run: the leader names each
/// step, and so a run can go on with any number of them.
class Stepper {
public:
  /// Of the whole team.
  struct Outcome {
    Loss loss;
    /// If this or the loss is not finite, nothing has changed.
    float gradientNorm = 0;
    double learningRate = 0;
    /// Whether a member besides the leader has been asked to stop.
    bool interrupted = false;
  };

  Stepper(const Dataset &data, const Recipe &recipe, Learner &learner, Team &team)
      : data(data), recipe(recipe), batches(data, recipe), learner(learner), team(team) {}

  /// The leader calls this first. If it has resumed a run, the others get its images. Throws Error
  /// in a member that has another corpus.
  void muster(bool resumed);
  /// For the leader. `step` begins at `position`, and moves it on.
  Outcome lead(std::int64_t step, Position &position);
  /// The leader calls this last.
  void dismiss() { team.leaders(Order{}); }

  /// All that another member does.
  void follow(const std::function<bool()> &wantsToStop);

private:
  struct Order {
    /// 0 if there are no more.
    std::int64_t step = 0;
    Position position;
  };

  Outcome take(std::int64_t step, Position &position, bool interrupted);

  const Dataset &data;
  const Recipe &recipe;
  Batches batches;
  Learner &learner;
  Team &team;
};

} // namespace heddle::runtime
