#pragma once

#include "runtime/exec/Learner.h"
#include "runtime/training/loop/Team.h"

#include <functional>
#include <vector>

namespace heddle::runtime {

/// Neighbours in the image of gradients, which are sent together once the last of them is final.
struct Bucket {
  /// In floats.
  std::size_t first = 0, count = 0;
  int stage = 0;
};

/// A learner's gradients, in the order in which they become final.
std::vector<Bucket> bucketsOf(const Learner &learner);

/// Sums a learner's gradients over a team. `backward` makes the last call that adds to them, if
/// there is any, with the handler that it is given. Meanwhile, if they are on the host, a thread
/// sends each bucket that is final.
void sumGradients(Learner &learner, Team &team,
                  const std::function<void(const Learner::StageHandler &)> &backward);

/// Gives all members the leader's image.
void broadcastImage(Learner &learner, heddle_state image, Team &team);

} // namespace heddle::runtime
