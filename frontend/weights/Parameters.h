#pragma once

#include "dialect/Ops.h"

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

} // namespace heddle
