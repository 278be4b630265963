// What a kernel is, where it comes from and how much work it does, for people to read.
#pragma once

#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <optional>
#include <string>

namespace heddle {

struct KernelCosts {
  /// Its main op and that op's sizes, as in "linear 512 -> 2048".
  std::string summary;
  /// The line of the definition that the call comes from, as in "T5.cpp:57".
  std::string source;
  /// The side whose rows are counted; for attention, that of the queries. None for constants alone.
  std::optional<Domain> rows;
  /// For attention, the side of the keys.
  std::optional<Domain> keys;
  bool causal = false;
  /// A multiply-add counts as two operations, and any op of a scalar region as one.
  Cost operations;
  /// Each operand read once and each result written once.
  Cost bytes;
};

/// `call` is one that the fuse pass made.
KernelCosts costsOf(mlir::func::CallOp call);

} // namespace heddle
