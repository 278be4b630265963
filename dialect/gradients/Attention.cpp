#include "dialect/gradients/Backward.h"
#include "dialect/gradients/Scalars.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {

/// Makes `slope` zero for a masked key. Adding a mask such as -1e9 to a score rounds the score
/// away, so it has no effect, whatever the formula says. That matters only where all keys are
/// masked.
static void flattenWhereMasked(Region &slope, Region &score) {
  // Beyond this, floats are more than 1 apart.
  constexpr float masked = -0x1p24F;
  Operation *yield = slope.front().getTerminator();
  ImplicitLocOpBuilder builder(yield->getLoc(), yield);
  const auto literal = [&](float x) -> Value {
    return arith::ConstantOp::create(builder, builder.getF32FloatAttr(x));
  };
  const Value logit = replay(builder, score, slope.getArguments())
                          .lookupOrDefault(score.front().getTerminator()->getOperand(0));
  const Value isMasked =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, logit, literal(masked));
  yield->setOperand(0,
                    arith::SelectOp::create(builder, isMasked, literal(0), yield->getOperand(0)));
}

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
  flattenWhereMasked(op.getSlope(), attention.getScore());
  return op;
}

void AttentionOp::differentiate(Value gradient, Backward &backward) {
  const Value dot = getScore().getArgument(0);
  const Type statistic = withWidth(getType(), getHeadsAttr().getInt());
  auto queries = createGradient<QueryGradientOp>(
      backward, *this, {getQuery().getType(), statistic, statistic, statistic}, gradient, {}, dot);
  const Value peak = queries.getPeak(), total = queries.getTotal(), mean = queries.getMean();
  auto keys = createGradient<KeyGradientOp>(
      backward, *this, {getKey().getType(), getValue().getType()}, gradient,
      {peak, total, mean, backward.sequences(sideOf(getKey().getType()))}, dot);

  for (LookupOp lookup : getOps<LookupOp>()) {
    backward.addInPlace(lookup.getTable(), [&](Value sum) {
      auto table = createGradient<TableGradientOp>(backward, *this, sum.getType(), gradient,
                                                   {peak, total, mean, sum}, lookup);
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
