#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

static Type indicesType(Value sequences) {
  return rowsType(cast<SequencesType>(sequences.getType()).getSide(), 1,
                  IntegerType::get(sequences.getContext(), 32));
}

LogicalResult TokensOp::inferReturnTypes(MLIRContext *, std::optional<Location>, Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  results.push_back(indicesType(op.getSequences()));
  return success();
}

LogicalResult PositionsOp::inferReturnTypes(MLIRContext *, std::optional<Location>, Adaptor op,
                                            SmallVectorImpl<Type> &results) {
  results.push_back(indicesType(op.getSequences()));
  return success();
}

LogicalResult EmbedOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                        SmallVectorImpl<Type> &results) {
  if (!isConstant(op.getTable().getType()))
    return emitOptionalError(location, "embed: the table must be made of parameters alone, but is ",
                             describe(op.getTable().getType()));
  if (widthOf(op.getIndices()) != 1)
    return emitOptionalError(location, "embed: the indices must be one column, but are ",
                             describe(op.getIndices().getType()));
  results.push_back(withWidth(op.getIndices().getType(), widthOf(op.getTable())));
  return success();
}

} // namespace heddle
