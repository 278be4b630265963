// Gives a traced module's parameters their values.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace heddle {

class Checkpoint;

/// The row-major values of a parameter, by name. It does not refer to the module.
using Weights = std::function<std::vector<float>(const std::string &)>;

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
