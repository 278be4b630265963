// Each op's rule for reverse-mode differentiation. `gradient` is that of the loss by its result.
#include "dialect/gradients/Backward.h"
#include "dialect/gradients/Scalars.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
namespace {

// The body is computed again from the inputs. Canonicalisation drops those that a derivative does
// not need, so they are not kept for the backward pass.
void differentiate(MapOp op, Value gradient, Backward &backward) {
  SmallVector<Value> inputs = op.getInputs();
  inputs.push_back(gradient);
  for (const BlockArgument argument : op.getBody()->getArguments()) {
    const auto body = [&](OpBuilder &inside, ValueRange x) {
      return buildDerivative(inside, op.getRegion(), x.drop_back(), argument, x.back());
    };
    if (const Value input = inputs[argument.getArgNumber()]; backward.wants(input))
      backward.add(input, MapOp::create(backward, op.getType(), inputs, body));
  }
}

void differentiate(GenerateOp op, Value gradient, Backward &backward) {
  const auto generate = [&](auto define, Value value) -> Value {
    auto copy = GenerateOp::create(backward, op.getType());
    define(copy.getRegion(), op.getRegion(), value);
    return copy;
  };
  for (LookupOp lookup : op.getOps<LookupOp>()) {
    backward.addInPlace(lookup.getTable(), [&](Value sum) {
      const Value derivatives = generate(defineDerivative, lookup);
      const Value amounts = backward.apply<arith::MulFOp>({gradient, derivatives});
      const Value rows = generate(defineValue, lookup.getRow());
      const Value columns = generate(defineValue, lookup.getColumn());
      return ScatterOp::create(backward, amounts, rows, columns, sum);
    });
  }
}

void differentiate(DropOp op, Value gradient, Backward &backward) {
  backward.add(op.getInput(),
               DropOp::create(backward, gradient, op.getSequences(), op.getSite(), op.getRate()));
}

void differentiate(LinearOp op, Value gradient, Backward &backward) {
  const auto transposed = [&](Value x) -> Value { return TransposeOp::create(backward, x); };
  if (isActivation(op.getType())) {
    backward.addInPlace(op.getWeight(), [&](Value sum) {
      return OuterOp::create(backward, gradient, op.getInput(), sum);
    });
  } else {
    const Value left = transposed(gradient), right = transposed(op.getInput());
    backward.add(op.getWeight(), LinearOp::create(backward, left, right));
  }
  backward.add(op.getInput(), LinearOp::create(backward, gradient, transposed(op.getWeight())));
}

void differentiate(EmbedOp op, Value gradient, Backward &backward) {
  backward.addInPlace(op.getTable(), [&](Value sum) {
    return ScatterRowsOp::create(backward, gradient, op.getIndices(), sum);
  });
}

/// The gradient by the input of `op`, a maximum or a minimum. The elements that tie for a result
/// share its gradient equally. `sum` adds up the elements that `op` reduces together.
Value shareAmongWinners(Operation *op, Value gradient, Backward &backward,
                        function_ref<Value(Value)> sum) {
  const Location location = op->getLoc();
  const auto indicator = [&](OpBuilder &b, ValueRange x) -> Value {
    const Value wins = arith::CmpFOp::create(b, location, arith::CmpFPredicate::OEQ, x[0], x[1]);
    const Value one = arith::ConstantOp::create(b, location, b.getF32FloatAttr(1));
    const Value zero = arith::ConstantOp::create(b, location, b.getF32FloatAttr(0));
    return arith::SelectOp::create(b, location, wins, one, zero);
  };
  const Value winners =
      MapOp::create(backward, ValueRange{op->getOperand(0), op->getResult(0)}, indicator);
  const Value share = backward.apply<arith::DivFOp>({gradient, sum(winners)});
  return backward.apply<arith::MulFOp>({winners, share});
}

void differentiate(ReduceOp op, Value gradient, Backward &backward) {
  const auto same = [](OpBuilder &, ValueRange x) { return x.front(); };
  const auto sum = [&](Value x) -> Value { return ReduceOp::create(backward, Reduction::Sum, x); };
  backward.add(op.getInput(),
               op.getKind() == Reduction::Sum
                   ? MapOp::create(backward, op.getInput().getType(), gradient, same).getResult()
                   : shareAmongWinners(op, gradient, backward, sum));
}

// Every column of a group holds its result, so their gradients add up.
void differentiate(ReduceGroupsOp op, Value gradient, Backward &backward) {
  const auto sum = [&](Value x) -> Value {
    return ReduceGroupsOp::create(backward, Reduction::Sum, x, op.getGroup());
  };
  const Value total = sum(gradient);
  backward.add(op.getInput(), op.getKind() == Reduction::Sum
                                  ? total
                                  : shareAmongWinners(op, total, backward, sum));
}

void differentiate(SliceOp op, Value gradient, Backward &backward) {
  backward.add(op.getInput(),
               PadOp::create(backward, gradient, op.getFirst(), widthOf(op.getInput())));
}

void differentiate(ConcatOp op, Value gradient, Backward &backward) {
  int64_t first = 0;
  for (const Value input : op.getInputs()) {
    backward.add(input, SliceOp::create(backward, gradient, first, widthOf(input)));
    first += widthOf(input);
  }
}

void differentiate(TransposeOp op, Value gradient, Backward &backward) {
  backward.add(op.getInput(), TransposeOp::create(backward, gradient));
}

void differentiate(ShiftOp op, Value gradient, Backward &backward) {
  backward.add(op.getInput(),
               ShiftOp::create(backward, gradient, op.getSequences(), !op.getReverse()));
}

// A state reaches the loss by itself and through the next state:
//   total[i] = gradient[i] + decay[i + 1] * total[i + 1]
void differentiate(ScanOp op, Value gradient, Backward &backward) {
  const Value nextDecay =
      ShiftOp::create(backward, op.getDecay(), op.getSequences(), !op.getReverse());
  const Value total =
      ScanOp::create(backward, nextDecay, gradient, op.getSequences(), !op.getReverse());
  const Value before =
      ShiftOp::create(backward, op.getResult(), op.getSequences(), op.getReverse());
  backward.add(op.getDecay(), backward.apply<arith::MulFOp>({total, before}));
  backward.add(op.getInput(), total);
}

/// Makes `derivative` zero for a masked key. Adding a mask such as -1e9 to a score rounds the score
/// away, so it has no effect, whatever the formula says. That matters only where all keys are
/// masked.
void flattenWhereMasked(Region &derivative, Region &score) {
  // Beyond this, floats are more than 1 apart.
  constexpr float masked = -0x1p24F;
  Operation *yield = derivative.front().getTerminator();
  ImplicitLocOpBuilder builder(yield->getLoc(), yield);
  const auto literal = [&](float x) -> Value {
    return arith::ConstantOp::create(builder, builder.getF32FloatAttr(x));
  };
  const Value logit = replay(builder, score, derivative.getArguments())
                          .lookupOrDefault(score.front().getTerminator()->getOperand(0));
  const Value isMasked =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, logit, literal(masked));
  yield->setOperand(0,
                    arith::SelectOp::create(builder, isMasked, literal(0), yield->getOperand(0)));
}

/// A gradient op that repeats `attention`, has the operands `more`, and differentiates the score by
/// its value `by`.
template <class Op>
Op createGradient(Backward &backward, AttentionOp attention, TypeRange types, Value gradient,
                  ValueRange more, Value by) {
  SmallVector<Value> operands = {attention.getQuery(), attention.getKey(), attention.getValue(),
                                 gradient, attention.getSequences()};
  llvm::append_range(operands, more);
  if (attention.getSite())
    operands.push_back(attention.getSite());
  auto op = Op::create(backward, types, operands, attention->getAttrs());
  IRMapping mapping;
  attention.getScore().cloneInto(&op.getScore(), mapping);
  defineDerivative(op.getDerivative(), attention.getScore(), by);
  flattenWhereMasked(op.getDerivative(), attention.getScore());
  return op;
}

void differentiate(AttentionOp op, Value gradient, Backward &backward) {
  const Value dot = op.getScore().getArgument(0);
  const Type statistic = withWidth(op.getType(), op.getHeadsAttr().getInt());
  auto queries = createGradient<QueryGradientOp>(
      backward, op, {op.getQuery().getType(), statistic, statistic, statistic}, gradient, {}, dot);
  const Value peak = queries.getPeak(), total = queries.getTotal(), mean = queries.getMean();
  auto keys = createGradient<KeyGradientOp>(
      backward, op, {op.getKey().getType(), op.getValue().getType()}, gradient,
      {peak, total, mean, backward.sequences(sideOf(op.getKey().getType()))}, dot);

  for (LookupOp lookup : op.getOps<LookupOp>()) {
    backward.addInPlace(lookup.getTable(), [&](Value sum) {
      auto table = createGradient<TableGradientOp>(backward, op, sum.getType(), gradient,
                                                   {peak, total, mean, sum}, lookup);
      defineValue(table.getRow(), op.getScore(), lookup.getRow());
      defineValue(table.getColumn(), op.getScore(), lookup.getColumn());
      return table.getResult();
    });
  }
  backward.add(op.getQuery(), queries.getResult());
  backward.add(op.getKey(), keys.getByKey());
  backward.add(op.getValue(), keys.getByValue());
}

template <class Op>
struct GradientRule : DifferentiableOpInterface::ExternalModel<GradientRule<Op>, Op> {
  void differentiate(Operation *op, Value gradient, Backward &backward) const {
    heddle::differentiate(cast<Op>(op), gradient, backward);
  }
};

template <class... Ops>
void attachRules(MLIRContext &context) {
  (Ops::template attachInterface<GradientRule<Ops>>(context), ...);
}

} // namespace

void registerGradientRules(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, HeddleDialect *) {
    attachRules<MapOp, GenerateOp, DropOp, LinearOp, EmbedOp, ReduceOp, ReduceGroupsOp, SliceOp,
                ConcatOp, TransposeOp, ShiftOp, ScanOp, AttentionOp>(*context);
  });
}

} // namespace heddle
