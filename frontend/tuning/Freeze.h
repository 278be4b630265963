#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace heddle {

/// Marks the parameters that training is to leave alone, and says in words how many they are. A
/// pattern is a shell glob that matches whole dotted parts anywhere in a name: both `encoder` and
/// `block.[0-2]` match `encoder.block.1.weight`. One name of a tied parameter freezes it under all.
/// Throws Error if a pattern matches nothing, or nothing is left.
std::string freeze(mlir::ModuleOp module, const std::vector<std::string> &patterns);

} // namespace heddle
