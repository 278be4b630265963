// What each op computes.
#pragma once

#include "dialect/Ops.h"
#include "dialect/reference/Interpreter.h"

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
std::vector<Matrix> evaluate(QuantizeOp op, const Values &values);
std::vector<Matrix> evaluate(CandidatesOp op, const Values &values, int count);

} // namespace heddle::reference
