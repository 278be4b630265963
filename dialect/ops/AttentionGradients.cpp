#include "dialect/ops/Ops.h"

using namespace mlir;

namespace heddle {

/// Checks what all gradients of attention have in common.
template <class Op>
static LogicalResult verifyGradient(Op op) {
  const AttentionOp::Properties properties = {.causal = op.getCausalAttr(),
                                              .dropout = op.getDropoutAttr(),
                                              .heads = op.getHeadsAttr(),
                                              .keyValueHeads = op.getKeyValueHeadsAttr()};
  const SmallVector<Value> operands = {op.getQuery(), op.getKey(), op.getValue(),
                                       op.getSequences()};
  SmallVector<Type> result;
  if (failed(AttentionOp::inferReturnTypes(op.getContext(), op.getLoc(),
                                           {operands, nullptr, properties}, result)))
    return failure();
  if (op.getGradient().getType() != result.front())
    return op.emitOpError("needs a gradient of ") << describe(result.front());

  const Type statistic = withWidth(result.front(), op.getHeadsAttr().getInt());
  if (op.getPeak().getType() != statistic || op.getTotal().getType() != statistic ||
      op.getMean().getType() != statistic)
    return op.emitOpError("needs a peak, a total and a mean of ") << describe(statistic);
  const Type f32 = Float32Type::get(op.getContext());
  return success(llvm::all_of(op->getRegions(), [&](Region &region) {
    return succeeded(verifyScalarRegion(region, {f32, f32, f32, f32}, f32));
  }));
}

LogicalResult QueryGradientOp::verifyRegions() {
  if (getResult().getType() != getQuery().getType())
    return emitOpError("must give a gradient shaped like the queries");
  return verifyGradient(*this);
}

LogicalResult KeyGradientOp::verifyRegions() {
  if (getByKey().getType() != getKey().getType() || getByValue().getType() != getValue().getType())
    return emitOpError("must give gradients shaped like the keys and the values");
  if (getKeySequences().getType().getSide() != sideOf(getKey().getType()))
    return emitOpError("needs the sequences of the keys' side");
  return verifyGradient(*this);
}

LogicalResult TableGradientOp::verifyRegions() { return verifyGradient(*this); }

} // namespace heddle
