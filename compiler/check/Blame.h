#pragma once

#include <mlir/IR/Operation.h>

#include <string>

namespace heddle {

/// How a fault's message begins: "file:line: " and the name that a definition's author knows `op`
/// by. A call stands for its kernel, and also lists the other lines that are fused into that.
std::string blame(mlir::Operation *op);

} // namespace heddle
