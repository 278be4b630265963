// Whether int8 ruins a model, and which weights must stay in f32 so that it does not.
#pragma once

#include "compiler/target/WeightFormat.h"
#include "frontend/load/LoadedModel.h"

#include <functional>

namespace heddle {

struct Int8Damage {
  /// The divergence from f32 in nats, as the model stands and with `blamed` kept in f32.
  double before = 0, after = 0;
  /// The parameters to keep in f32, in the order of their first use. It is empty if even keeping
  /// all of them would not mend the model.
  std::vector<llvm::StringRef> blamed;
};

struct Int8Findings {
  const WeightFormat *format = &int8Format();
  /// What would ruin the model even in that format, if anything.
  std::optional<Int8Damage> damage;
};

/// Simulates `model` in f32 and in int8 on a built-in sample. That takes two passes over the
/// weights if they agree, and else more. `onPass` is called before each. Throws Error.
Int8Findings probeInt8(const LoadedModel &model, const std::function<void()> &onPass);

/// A model that is further than this from f32 in int4, in nats, is ruined by it. Small models that
/// work well have less than half of it.
constexpr double int4DivergenceLimit = 0.5;

/// How far int4 puts `model` from f32 on that sample, in nats. This takes two passes.
double probeInt4(const LoadedModel &model, const std::function<void()> &onPass);

} // namespace heddle
