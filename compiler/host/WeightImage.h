#pragma once

#include "dialect/reference/Interpreter.h"

#include <string>

namespace heddle {

/// Runs `@prepare`, and lays its results out where the memory plan expects them. Throws Error if
/// one is not finite.
std::string buildWeightImage(mlir::ModuleOp module, const reference::Weights &weights);

/// A trainer's parameters, as they lie in its image of their values.
std::string buildValueImage(mlir::ModuleOp module, const reference::Weights &weights);

} // namespace heddle
