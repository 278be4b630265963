// Checks of a compiled trainer that need the runtime alone, and so can run on another machine.
#pragma once

#include "compiler/check/harness/LoadedProgram.h"
#include "tests/programs/Check.h"

#include <map>

namespace heddle::testing {

/// Large enough to clip, and with every term of Adam's formula in play.
constexpr heddle_settings checkedSettings = {.label_smoothing = 0.1F,
                                             .gradient_scale = 0.5F,
                                             .clip_norm = 0.25F,
                                             .learning_rate = 0.01F,
                                             .weight_decay = 0.2F,
                                             .beta1 = 0.9F,
                                             .beta2 = 0.98F,
                                             .epsilon = 1e-3F,
                                             .correction1 = 5,
                                             .correction2 = 25,
                                             .least_scale = 0.1F};

/// What the reference interpreter got from a few steps on one batch.
struct ExpectedTraining {
  /// By parameter.
  using Image = std::map<std::string, std::vector<float>>;
  struct Step {
    /// Of each call that added to the gradients.
    std::vector<float> losses;
    Image gradients;
    float norm = 0;
    /// After the update.
    std::array<Image, HEDDLE_IMAGES> state;
  };

  /// The targets are the labels, and a pair's index is its seed.
  Pairs pairs;
  float lossWithoutDropout = 0;
  std::vector<Step> steps;
};

// NOLINTBEGIN(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExpectedTraining::Step, losses, gradients, norm, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExpectedTraining, pairs, lossWithoutDropout, steps)
// NOLINTEND(readability-identifier-naming)

/// Says which of these do not hold for the trainer's code for `isa`:
///  - its losses, gradients and steps equal the reference's;
///  - they are the same bits a second time, and on a CPU with three threads as with one;
///  - gradients that are not finite change nothing;
///  - on a GPU, nothing crosses in a step but tables, settings, losses and the norm.
std::vector<std::string> check(LoadedProgram &trainer, std::string_view isa,
                               const ExpectedTraining &wanted);

} // namespace heddle::testing
