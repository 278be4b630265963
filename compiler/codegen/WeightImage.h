#pragma once

#include "dialect/reference/Interpreter.h"

#include <string>

namespace heddle {

/// Runs `@prepare`, and lays its results out where the memory plan expects them. Throws Error if
/// one is not finite.
std::string buildWeightImage(mlir::ModuleOp module, const reference::Weights &weights);

} // namespace heddle
