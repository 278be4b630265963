#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

LogicalResult CrossEntropyOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                               Adaptor op, SmallVectorImpl<Type> &results) {
  const Type logits = op.getLogits().getType();
  const Domain side = cast<SequencesType>(op.getSequences().getType()).getSide();
  if (side != Domain::Target || domainOf(logits) != side)
    return emitOptionalError(location, "cross_entropy: needs logits and sequences of the target");
  results.append({withWidth(logits, 1), withWidth(logits, 1), logits});
  return success();
}

LogicalResult ClipOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  const Type squares = op.getSquares().getType();
  if (heightOf(squares) != 1)
    return emitOptionalError(location, "clip: the squares must be one row, but are ",
                             describe(squares));
  results.append(2, withWidth(squares, 1));
  return success();
}

LogicalResult AdamOp::verify() {
  if (getFactor().getType().getNumElements() != 1)
    return emitOpError("needs a single factor");
  if (widthOf(getSquares()) != 1 ||
      heightOf(getSquares().getType()) != heightOf(getValues().getType()))
    return emitOpError("needs one sum of squares for each row");
  return success();
}

LogicalResult BlocksOp::verifyRegions() {
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || yield.getValues().getTypes() != getResultTypes())
    return emitOpError("expects its region to yield ") << getResultTypes();
  return success();
}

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

Cost AccumulateOp::countOperations() { return Cost::ofElements(getInput(), 1); }

bool AccumulateOp::takesPrologue(Operation *producer, Operation *consumer) {
  return isa<MapOp>(producer) && consumer == getOperation();
}

Cost OuterOp::countOperations() { return Cost::ofElements(getLeft(), 2 * widthOf(getRight())); }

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
