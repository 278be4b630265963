#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

static LogicalResult cannotAdd(Operation *op) {
  InFlightDiagnostic error = op->emitOpError("cannot add ");
  llvm::interleave(
      op->getOperands().drop_back(), [&](Value x) { error << describe(x.getType()); },
      [&] { error << " and "; });
  return error << " to " << describe(op->getResult(0).getType());
}

LogicalResult AccumulateOp::verify() {
  const bool rowsFit = heightOf(getType()) == 1 || haveSameRows(getInput().getType(), getType());
  return rowsFit && widthOf(getInput()) == widthOf(getType()) ? success() : cannotAdd(*this);
}

LogicalResult OuterOp::verify() {
  const bool fits = haveSameRows(getLeft().getType(), getRight().getType()) &&
                    widthOf(getLeft()) == heightOf(getType()) &&
                    widthOf(getRight()) == widthOf(getType());
  return fits ? success() : cannotAdd(*this);
}

LogicalResult ScatterRowsOp::verify() {
  const bool fits = haveSameRows(getInput().getType(), getIndices().getType()) &&
                    widthOf(getIndices()) == 1 && widthOf(getInput()) == widthOf(getType());
  return fits ? success() : cannotAdd(*this);
}

LogicalResult ScatterOp::verify() {
  const auto fits = [&](Value indices) {
    return haveSameRows(indices.getType(), getInput().getType()) &&
           widthOf(indices) == widthOf(getInput());
  };
  return fits(getRows()) && fits(getColumns()) ? success() : cannotAdd(*this);
}

} // namespace heddle
