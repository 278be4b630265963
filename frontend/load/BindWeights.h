// Gives a traced module's parameters their values. The results do not refer to the module.
#pragma once

#include "dialect/ir/Weights.h"

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace heddle {

class Checkpoint;

/// Takes the values from `checkpoint`. Tied parameters with the same values get the same name, so
/// that they are stored once. Throws Error if a tensor is missing, misshapen or unused; the result
/// throws it for one that is not finite. `note` is told of tied tensors that differ. Each of
/// those keeps its own values, but the one named `stale` takes those of its group.
Weights bindWeights(mlir::ModuleOp module, std::shared_ptr<const Checkpoint> checkpoint,
                    const std::function<void(std::string_view)> &note, std::string_view stale = {});

/// Draws the values from each parameter's distribution; they depend on `seed` and its name alone.
/// Tied parameters get the same name.
Weights seedWeights(mlir::ModuleOp module, uint64_t seed);

} // namespace heddle
