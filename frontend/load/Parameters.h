#pragma once

#include "dialect/ops/Ops.h"

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace heddle {

inline std::vector<ParameterOp> parametersOf(mlir::ModuleOp module) {
  std::vector<ParameterOp> parameters;
  module.walk([&](ParameterOp op) { parameters.push_back(op); });
  return parameters;
}

inline std::vector<int64_t> shapeOf(ParameterOp op) {
  return mlir::cast<mlir::ShapedType>(op.getType()).getShape().vec();
}

/// Leaves one op for each name and shape, now that tied parameters have the same name.
inline void mergeNamesakes(const std::vector<ParameterOp> &parameters) {
  llvm::DenseMap<std::pair<mlir::StringAttr, mlir::Type>, ParameterOp> first;
  for (ParameterOp op : parameters) {
    const auto [entry, isFirst] = first.try_emplace({op.getNameAttr(), op.getType()}, op);
    if (!isFirst) {
      op.replaceAllUsesWith(entry->second.getResult());
      op.erase();
    }
  }
}

} // namespace heddle
