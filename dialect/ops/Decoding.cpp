#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

LogicalResult AppendOp::verify() {
  const Domain side = getSequences().getType().getSide();
  if (domainOf(getInput().getType()) != side || domainOf(getType()) != cacheOf(side))
    return emitOpError("needs rows, a cache and sequences of one side");
  if (widthOf(getInput()) != widthOf(getType()))
    return emitOpError("cannot write ")
           << widthOf(getInput()) << " columns to a cache of " << widthOf(getType());
  return success();
}

LogicalResult CandidatesOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                             Adaptor op, SmallVectorImpl<Type> &results) {
  const Domain side = cast<SequencesType>(op.getSequences().getType()).getSide();
  if (side != Domain::Target || domainOf(op.getLogits().getType()) != side)
    return emitOptionalError(location, "candidates: needs logits and sequences of the target");
  results.append({rowsType(side, ShapedType::kDynamic, Float32Type::get(context)),
                  rowsType(side, ShapedType::kDynamic, IntegerType::get(context, 32))});
  return success();
}

} // namespace heddle
