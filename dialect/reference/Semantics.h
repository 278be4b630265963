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

/// The best `count` candidates of each row.
std::vector<Matrix> evaluate(CandidatesOp op, const Values &values, int count);

/// The function that defines each op whose results follow from its operands. For an op that works
/// in place it gives new matrices, and the interpreter moves them into place.
class Semantics {
public:
  static std::vector<Matrix> resultsOf(mlir::Operation *op, const Values &values);

  /// `function` gives a matrix, or a vector of them.
  template <class Op, class Result>
  void define(Result (*function)(Op, const Values &)) {
    functions[mlir::TypeID::get<Op>()] = [function](mlir::Operation *op, const Values &values) {
      return listOf(function(cast<Op>(op), values));
    };
  }

private:
  using Function = std::function<std::vector<Matrix>(mlir::Operation *, const Values &)>;

  Semantics();

  static std::vector<Matrix> listOf(std::vector<Matrix> matrices) { return matrices; }
  static std::vector<Matrix> listOf(Matrix matrix) {
    std::vector<Matrix> matrices;
    matrices.push_back(std::move(matrix));
    return matrices;
  }

  llvm::DenseMap<mlir::TypeID, Function> functions;
};

// Each file of this folder defines a family of ops.
void defineAttentionOps(Semantics &semantics);
void defineElementwiseOps(Semantics &semantics);
void defineLinearOps(Semantics &semantics);
void defineMatricesOps(Semantics &semantics);
void defineRecurrenceOps(Semantics &semantics);
void defineRoundingOps(Semantics &semantics);
void defineSoftmaxOps(Semantics &semantics);
void defineTrainingOps(Semantics &semantics);

} // namespace heddle::reference
