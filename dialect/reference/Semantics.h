// What each op computes.
#pragma once

#include "dialect/ops/Ops.h"
#include "dialect/reference/Interpreter.h"

#include <cmath>

namespace heddle::reference {

/// The values that an op can see.
class Values {
public:
  virtual ~Values() = default;
  virtual const Matrix &operator[](mlir::Value tensor) const = 0;
  virtual const std::vector<Token> &tokens(mlir::Value sequences) const = 0;
};

/// Runs a scalar region on `arguments`, which are equally long, element by element.
std::vector<float> evaluate(mlir::Region &region, std::vector<std::vector<float>> arguments,
                            const Values &values);

/// A number as an index: clamped to `size`, and rounded down.
inline int64_t indexInto(int64_t size, float x) {
  return static_cast<int64_t>(std::fmin(std::fmax(x, 0), size - 1));
}
inline double settingOf(const Matrix &settings, Setting which) {
  return settings(0, static_cast<int64_t>(which));
}
double logSumExp(std::span<const float> logits);
/// What dropout multiplies one of a token's elements by.
float keptShare(const Token &token, const Matrix &site, const llvm::APFloat &rate, int64_t column);

// An op that works in place gives new matrices here, and the interpreter moves them into place.
Matrix evaluate(TokensOp op, const Values &values);
Matrix evaluate(PositionsOp op, const Values &values);
Matrix evaluate(EmbedOp op, const Values &values);
Matrix evaluate(MapOp op, const Values &values);
Matrix evaluate(GenerateOp op, const Values &values);
Matrix evaluate(ReduceOp op, const Values &values);
Matrix evaluate(SliceOp op, const Values &values);
Matrix evaluate(ConcatOp op, const Values &values);
Matrix evaluate(TransposeOp op, const Values &values);
Matrix evaluate(LinearOp op, const Values &values);
Matrix evaluate(AttentionOp op, const Values &values);
Matrix evaluate(ShiftOp op, const Values &values);
Matrix evaluate(ScanOp op, const Values &values);
Matrix evaluate(PadOp op, const Values &values);
Matrix evaluate(DropOp op, const Values &values);
Matrix evaluate(ZerosOp op, const Values &values);
Matrix evaluate(AccumulateOp op, const Values &values);
Matrix evaluate(OuterOp op, const Values &values);
Matrix evaluate(ScatterRowsOp op, const Values &values);
Matrix evaluate(ScatterOp op, const Values &values);
Matrix evaluate(TableGradientOp op, const Values &values);
std::vector<Matrix> evaluate(QueryGradientOp op, const Values &values);
std::vector<Matrix> evaluate(KeyGradientOp op, const Values &values);
std::vector<Matrix> evaluate(CrossEntropyOp op, const Values &values);
std::vector<Matrix> evaluate(ClipOp op, const Values &values);
std::vector<Matrix> evaluate(AdamOp op, const Values &values);
std::vector<Matrix> evaluate(QuantizeOp op, const Values &values);
std::vector<Matrix> evaluate(NarrowOp op, const Values &values);
std::vector<Matrix> evaluate(CandidatesOp op, const Values &values, int count);

} // namespace heddle::reference
