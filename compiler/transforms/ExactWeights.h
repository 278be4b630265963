#pragma once

#include "dialect/ir/ModelInfo.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>

namespace heddle {

/// The names of the parameters that `constant` is computed from.
llvm::SetVector<llvm::StringRef> parametersBehind(mlir::Value constant);

/// The weight that `op` would read in bytes, or null if it is no product or table of tokens.
mlir::Value quantizableWeightOf(mlir::Operation *op);

/// Says which weights a module wants kept in f32: see `ModelInfo::exact`.
class ExactWeights {
public:
  explicit ExactWeights(mlir::ModuleOp module);

  /// What matches the parameter `name`, whatever characters that has.
  static std::string patternFor(llvm::StringRef name);
  /// Has `module` keep the parameters of these names too.
  static void add(mlir::ModuleOp module, llvm::ArrayRef<llvm::StringRef> names);

  bool contains(mlir::Value weight);
  /// Emits an error if a pattern has matched none of the weights asked about.
  llvm::LogicalResult verifyAllUsed();

private:
  /// `name`, and the names that tying has replaced by it.
  [[nodiscard]] std::vector<std::string> namesOf(llvm::StringRef name) const;

  mlir::ModuleOp module;
  ModelInfo info;
  llvm::StringSet<> present, used;
  llvm::StringRef example;
};

} // namespace heddle
