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

LogicalResult ReduceOp::inferReturnTypes(MLIRContext *, std::optional<Location>, Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  results.push_back(withWidth(op.getInput().getType(), 1));
  return success();
}

Cost ReduceOp::countOperations() { return Cost::ofElements(getInput(), 1); }

LogicalResult ReduceGroupsOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                               Adaptor op, SmallVectorImpl<Type> &results) {
  const int64_t group = op.getGroupAttr().getInt();
  if (group < 1 || widthOf(op.getInput()) % group != 0)
    return emitOptionalError(location, "cannot cut ", describe(op.getInput().getType()),
                             " into groups of ", group, " columns");
  results.push_back(op.getInput().getType());
  return success();
}

Cost ReduceGroupsOp::countOperations() { return Cost::ofElements(getInput(), 1); }

LogicalResult SliceOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                        SmallVectorImpl<Type> &results) {
  const int64_t first = op.getFirstAttr().getInt(), width = op.getWidthAttr().getInt();
  if (first < 0 || width < 1 || width > widthOf(op.getInput()) - first)
    return emitOptionalError(location, "slice: cannot take ", width, " columns from column ", first,
                             " of ", describe(op.getInput().getType()));
  results.push_back(withWidth(op.getInput().getType(), width));
  return success();
}

LogicalResult PadOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                      SmallVectorImpl<Type> &results) {
  const int64_t first = op.getFirstAttr().getInt(), width = op.getWidthAttr().getInt();
  if (first < 0 || first > width - widthOf(op.getInput()))
    return emitOptionalError(location, "pad: cannot put ", describe(op.getInput().getType()),
                             " at column ", first, " of ", width);
  results.push_back(withWidth(op.getInput().getType(), width));
  return success();
}

LogicalResult ConcatOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                         Adaptor op, SmallVectorImpl<Type> &results) {
  if (op.getInputs().empty())
    return emitOptionalError(location, "concat: there is nothing to join");
  const Type first = op.getInputs().front().getType();
  int64_t width = 0;
  for (const Type input : op.getInputs().getTypes()) {
    if (!haveSameRows(first, input))
      return emitOptionalError(location, "concat: ", describe(first), " and ", describe(input),
                               " have different rows");
    width += widthOf(input);
  }
  results.push_back(withWidth(first, width));
  return success();
}

LogicalResult TransposeOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                            Adaptor op, SmallVectorImpl<Type> &results) {
  const Type input = op.getInput().getType();
  if (!isConstant(input))
    return emitOptionalError(location, "transpose: needs a constant, but got ", describe(input));
  results.push_back(
      RankedTensorType::get({widthOf(input), heightOf(input)}, Float32Type::get(context)));
  return success();
}

} // namespace heddle
