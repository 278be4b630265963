// What plan-memory leaves in the IR.
#pragma once

#include "dialect/ir/Types.h"

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace heddle {

/// The value whose memory `value` lies in: itself, unless it was computed in place or yielded.
mlir::Value storageOf(mlir::Value value);

/// One of the buffers of a `heddle_call`.
struct Area {
  enum class Kind : std::uint8_t { Weights, Pool, Result, State };

  Kind kind;
  /// The domain, the result or the `heddle_state`.
  int64_t index = 0;

  bool operator==(const Area &) const = default;
};

/// The buffer that holds a tensor.
Area areaOf(mlir::Value value);

/// Where a tensor lies in its buffer: in bytes per row in a pool, and else in bytes.
int64_t offsetOf(mlir::Value value);

/// The size of a domain's pool, in bytes per row.
int64_t rowBytesOf(mlir::ModuleOp module, Domain domain);
int64_t scratchBytesOf(mlir::ModuleOp module);

/// The offset of each result of `@prepare` in the weights, and then their total size.
llvm::SmallVector<int64_t> weightOffsets(mlir::ModuleOp module);

/// For each parameter whose gradient `body` adds to, the last op that does, counted from 1.
llvm::StringMap<int64_t> gradientStages(mlir::Block &body);

/// How a trainer's parameters lie in each of its images. The frozen ones come last, so that only
/// the image of values needs room for them.
struct ImageLayout {
  explicit ImageLayout(mlir::ModuleOp module);

  struct Parameter {
    std::string name;
    mlir::RankedTensorType type;
    int64_t offset;
  };
  std::vector<Parameter> parameters;
  int64_t bytes = 0, learnedBytes = 0;
};

/// The attributes that hold the plan.
constexpr llvm::StringLiteral offsetsName = "heddle.offsets", rowBytesName = "heddle.row_bytes",
                              scratchBytesName = "heddle.scratch_bytes";

} // namespace heddle
