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

} // namespace heddle
