#include "dialect/ops/Ops.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace heddle {

LogicalResult LinearOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                         Adaptor op, SmallVectorImpl<Type> &results) {
  const Type input = op.getInput().getType(), weight = op.getWeight().getType();
  if (!isConstant(weight))
    return emitOptionalError(location, "linear: the weight must be made of parameters alone, ",
                             "but is ", describe(weight));
  if (widthOf(input) != widthOf(weight))
    return emitOptionalError(location, "linear: the input is ", describe(input),
                             ", so the weight must be [outputs, ", widthOf(input), "], but is ",
                             describe(weight));
  if (getElementTypeOrSelf(input) != getElementTypeOrSelf(weight))
    return emitOptionalError(location, "linear: the input and the weight differ in precision");
  results.push_back(withWidth(input, heightOf(weight)));
  return success();
}

Cost LinearOp::countOperations() { return Cost::ofElements(*this, 2 * widthOf(getInput())); }

LogicalResult RotateOp::inferReturnTypes(MLIRContext *, std::optional<Location>, Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  const Type input = op.getInput().getType();
  results.push_back(withWidth(input, llvm::divideCeilSigned(widthOf(input), block) * block));
  return success();
}

Cost RotateOp::countOperations() { return Cost::ofElements(*this, llvm::Log2_32(block)); }

/// The values, the scales and the sums of a weight.
static SmallVector<Type> quantizedTypes(Value weight) {
  auto type = cast<RankedTensorType>(weight.getType());
  return {type.cloneWith(std::nullopt, IntegerType::get(type.getContext(), 8)), withWidth(type, 1),
          withWidth(type, 1)};
}

LogicalResult QuantizeOp::inferReturnTypes(MLIRContext *, std::optional<Location>, Adaptor op,
                                           SmallVectorImpl<Type> &results) {
  results = quantizedTypes(op.getInput());
  return success();
}

LogicalResult QuantizeI4Op::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                             Adaptor op, SmallVectorImpl<Type> &results) {
  if (widthOf(op.getInput()) % block != 0)
    return emitOptionalError(location, "quantize_i4: needs whole blocks of ", block,
                             " columns, but got ", describe(op.getInput().getType()));
  results = quantizedTypes(op.getInput());
  return success();
}

LogicalResult QuantizeI16Op::inferReturnTypes(MLIRContext *context, std::optional<Location>,
                                              Adaptor op, SmallVectorImpl<Type> &results) {
  auto input = cast<RankedTensorType>(op.getInput().getType());
  results.append({input.cloneWith(std::nullopt, IntegerType::get(context, 16)),
                  isConstant(input)
                      ? RankedTensorType::get({1, heightOf(input)}, input.getElementType())
                      : withWidth(input, 1)});
  return success();
}

LogicalResult PackOp::verify() {
  if (!packingOf(getType()))
    return emitOpError("must give a packed matrix");
  if (getType().dropEncoding() != getInput().getType())
    return emitOpError("must change nothing but the encoding");
  const WeightFormatAttr format = packingOf(getType()).getFormat();
  if (format.getScales() == ScaleLayout::PerBlock)
    return getInput().getDefiningOp<QuantizeI4Op>() || isa<BlockArgument>(getInput())
               ? success()
               : emitOpError("has a format for the values of heddle.quantize_i4");
  if (const Type element = format.getElement(); element != getType().getElementType())
    return emitOpError("has a format for elements of ") << element;
  return success();
}

// The longest chain is pack(quantize_i16(transpose(w))), and either link may be missing.
bool PackOp::takesPrologue(Operation *producer, Operation *consumer) {
  if (isa<QuantizeI16Op>(producer))
    return consumer == getOperation();
  return isa<TransposeOp>(producer) && !isa<TransposeOp>(consumer);
}

} // namespace heddle
