#include "dialect/reference/Semantics.h"

#include <cmath>
#include <numeric>

namespace heddle::reference {

static Matrix evaluate(LinearOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &weight = values[op.getWeight()];
  return Matrix::of(x.height, weight.height, [&](int64_t r, int64_t n) {
    return std::transform_reduce(x.row(r).begin(), x.row(r).end(), weight.row(n).begin(), 0.0,
                                 std::plus(), [](double a, double b) { return a * b; });
  });
}

static std::vector<Matrix> evaluate(QuantizeI16Op op, const Values &values) {
  const Matrix &x = values[op.getInput()];
  Matrix scales = Matrix::of(x.height, 1, [&](int64_t r, int64_t) {
    double squares = QuantizeI16Op::leastSquares;
    for (const float element : x.row(r))
      squares += element * element;
    return std::sqrt(squares) / QuantizeI16Op::norm;
  });
  Matrix steps = Matrix::of(x.height, x.width, [&](int64_t r, int64_t k) {
    const auto fraction =
        static_cast<int32_t>(static_cast<uint32_t>(k) * QuantizeI16Op::ditherStep);
    return std::rint(x(r, k) / scales(r, 0) + (op.dithers() ? std::ldexp(fraction, -32) : 0));
  });
  if (isConstant(op.getInput().getType()))
    std::swap(scales.height, scales.width);
  return {std::move(steps), std::move(scales)};
}

void defineLinearOps(Semantics &semantics) {
  semantics.define<LinearOp>(evaluate);
  semantics.define<QuantizeI16Op>(evaluate);
}

} // namespace heddle::reference
