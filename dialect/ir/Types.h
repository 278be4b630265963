// The dialect, its types, and how to read a tensor type as a matrix.
#pragma once

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/Value.h>

#include "dialect/ir/Dialect.h.inc"
#include "dialect/ir/Enums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialect/ir/Attributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/ir/Types.h.inc"

namespace heddle {

/// The columns of `heddle.settings`.
enum class Setting : std::uint8_t {
  LabelSmoothing,
  GradientScale,
  ClipNorm,
  LearningRate,
  WeightDecay,
  Beta1,
  Beta2,
  Epsilon,
  Correction1,
  Correction2,
  LeastScale,
};
constexpr int64_t settingCount = static_cast<int64_t>(Setting::LeastScale) + 1;

/// The domain of an activation's or a cache's rows.
std::optional<Domain> domainOf(mlir::Type type);
/// The side whose tokens the rows of an activation or a cache stand for.
Domain sideOf(mlir::Type type);
/// The cache that holds the tokens of `side`.
Domain cacheOf(Domain side);

bool isConstant(mlir::Type type);
bool isActivation(mlir::Type type);
bool isCache(mlir::Type type);
bool isSettings(mlir::Type type);
/// A constant's packed layout, or null.
PackedAttr packingOf(mlir::Type type);

/// The number of rows, which is dynamic unless `type` is a constant's.
int64_t heightOf(mlir::Type type);
int64_t widthOf(mlir::Type type);
inline int64_t widthOf(mlir::Value value) { return widthOf(value.getType()); }

/// tensor<? x width x element, domain>
mlir::RankedTensorType rowsType(Domain domain, int64_t width, mlir::Type element);
/// `width` columns of f32 with the rows of `type`.
mlir::RankedTensorType withWidth(mlir::Type type, int64_t width);
bool haveSameRows(mlir::Type a, mlir::Type b);

/// A shape as users are told it: "[target tokens, 512]".
std::string describe(mlir::Type type);

} // namespace heddle
