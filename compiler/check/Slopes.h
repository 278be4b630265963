#pragma once

#include "compiler/check/Specimen.h"
#include "compiler/check/harness/Pairs.h"
#include "runtime/exec/Learner.h"

namespace heddle {

/// A model's loss on some pairs, as a function of its parameters, and that function's gradient.
class Slopes {
public:
  /// Compiles a trainer. The model must have no dropout.
  Slopes(LoadedModel &model, CompileOptions options, const Pairs &pairs);

  /// What one step of a parameter adds to the loss.
  struct Change {
    double predicted, measured;
    bool agrees;
  };
  /// The first that agrees, among steps of several sizes; or else the smallest.
  Change along(const std::string &parameter);

private:
  /// Steps by `size` times `direction`, to either side of `values`.
  Change step(const std::string &parameter, std::span<const float> values,
              std::span<const float> gradient, std::span<const float> direction, double size);

  Specimen specimen;
  runtime::Learner learner;
  std::vector<runtime::Sequence> labels;
  std::vector<runtime::Example> examples;
  /// How much rounding alone can change the loss.
  double noise = 0;
};

} // namespace heddle
