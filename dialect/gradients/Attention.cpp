#include "dialect/gradients/Backward.h"
#include "dialect/gradients/Scalars.h"

using namespace mlir;

namespace heddle {

/// A gradient op that repeats `attention`, has the operands `more`, and differentiates the score by
/// its value `by`.
template <class Op>
static Op createGradient(Backward &backward, AttentionOp attention, TypeRange types, Value gradient,
                         ValueRange more, Value by) {
  SmallVector<Value> operands = {attention.getQuery(), attention.getKey(), attention.getValue(),
                                 gradient, attention.getSequences()};
  llvm::append_range(operands, more);
  if (attention.getSite())
    operands.push_back(attention.getSite());
  auto op = Op::create(backward, types, operands, attention->getAttrs());
  IRMapping mapping;
  attention.getScore().cloneInto(&op.getScore(), mapping);
  defineDerivative(op.getSlope(), attention.getScore(), by);
  return op;
}

void AttentionOp::differentiate(Value gradient, Backward &backward) {
  const Value dot = getScore().getArgument(0);
  const Type statistic = withWidth(getType(), getHeadsAttr().getInt());
  auto queries = createGradient<QueryGradientOp>(
      backward, *this, {getQuery().getType(), statistic, statistic}, gradient, {}, dot);
  const Value normalizer = queries.getNormalizer(), mean = queries.getMean();
  auto keys = createGradient<KeyGradientOp>(
      backward, *this, {getKey().getType(), getValue().getType()}, gradient,
      {normalizer, mean, backward.sequences(sideOf(getKey().getType()))}, dot);

  for (LookupOp lookup : getOps<LookupOp>()) {
    backward.addInPlace(lookup.getTable(), [&](Value sum) {
      auto table = createGradient<TableGradientOp>(backward, *this, sum.getType(), gradient,
                                                   {normalizer, mean, sum}, lookup);
      defineValue(table.getRow(), getScore(), lookup.getRow());
      defineValue(table.getColumn(), getScore(), lookup.getColumn());
      return table.getResult();
    });
  }
  backward.add(getQuery(), queries.getResult());
  backward.add(getKey(), keys.getByKey());
  backward.add(getValue(), keys.getByValue());
}

} // namespace heddle
