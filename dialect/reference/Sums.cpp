// The ops that add to a constant.
#include "dialect/reference/Semantics.h"

namespace heddle::reference {

Matrix evaluate(ZerosOp op, const Values & /*values*/) {
  return {heightOf(op.getType()), widthOf(op.getType())};
}

Matrix evaluate(AccumulateOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &into = values[op.getInto()];
  return Matrix::of(into.height, into.width, [&](int64_t first, int64_t c) {
    double sum = into(first, c);
    for (int64_t r = first; r < x.height; r += into.height)
      sum += x(r, c);
    return sum;
  });
}

Matrix evaluate(OuterOp op, const Values &values) {
  const Matrix &left = values[op.getLeft()], &right = values[op.getRight()],
               &into = values[op.getInto()];
  return Matrix::of(into.height, into.width, [&](int64_t n, int64_t k) {
    double sum = into(n, k);
    for (int64_t r = 0; r < left.height; r++)
      sum += static_cast<double>(left(r, n)) * right(r, k);
    return sum;
  });
}

Matrix evaluate(ScatterRowsOp op, const Values &values) {
  const Matrix &x = values[op.getInput()], &indices = values[op.getIndices()];
  Matrix sum = values[op.getInto()];
  for (int64_t r = 0; r < x.height; r++)
    for (int64_t c = 0; c < x.width; c++)
      sum(indexInto(sum.height, indices(r, 0)), c) += x(r, c);
  return sum;
}

Matrix evaluate(ScatterOp op, const Values &values) {
  Matrix sum = values[op.getInto()];
  for (const auto [x, row, column] :
       llvm::zip(values[op.getInput()].elements, values[op.getRows()].elements,
                 values[op.getColumns()].elements))
    sum(indexInto(sum.height, row), indexInto(sum.width, column)) += x;
  return sum;
}

} // namespace heddle::reference
