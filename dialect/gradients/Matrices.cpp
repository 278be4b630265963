// The gradients of the ops that multiply, fold or move elements.
#include "dialect/gradients/Backward.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {

void LinearOp::differentiate(Value gradient, Backward &backward) {
  const auto transposed = [&](Value x) -> Value { return TransposeOp::create(backward, x); };
  if (isActivation(getType())) {
    backward.addInPlace(getWeight(), [&](Value sum) {
      return OuterOp::create(backward, gradient, getInput(), sum);
    });
  } else {
    const Value left = transposed(gradient), right = transposed(getInput());
    backward.add(getWeight(), LinearOp::create(backward, left, right));
  }
  backward.add(getInput(), LinearOp::create(backward, gradient, transposed(getWeight())));
}

void EmbedOp::differentiate(Value gradient, Backward &backward) {
  backward.addInPlace(getTable(), [&](Value sum) {
    return ScatterRowsOp::create(backward, gradient, getIndices(), sum);
  });
}

void ReduceOp::differentiate(Value gradient, Backward &backward) {
  if (getKind() == Reduction::Sum) {
    const auto same = [](OpBuilder &, ValueRange x) { return x.front(); };
    backward.add(getInput(), MapOp::create(backward, getInput().getType(), gradient, same));
    return;
  }
  // The elements that tie for the result share its gradient equally.
  const auto indicator = [&](OpBuilder &b, ValueRange x) -> Value {
    const Value wins = arith::CmpFOp::create(b, getLoc(), arith::CmpFPredicate::OEQ, x[0], x[1]);
    const Value one = arith::ConstantOp::create(b, getLoc(), b.getF32FloatAttr(1));
    const Value zero = arith::ConstantOp::create(b, getLoc(), b.getF32FloatAttr(0));
    return arith::SelectOp::create(b, getLoc(), wins, one, zero);
  };
  const Value winners = MapOp::create(backward, ValueRange{getInput(), getResult()}, indicator);
  const Value share = backward.apply<arith::DivFOp>(
      {gradient, ReduceOp::create(backward, Reduction::Sum, winners)});
  backward.add(getInput(), backward.apply<arith::MulFOp>({winners, share}));
}

void SliceOp::differentiate(Value gradient, Backward &backward) {
  backward.add(getInput(), PadOp::create(backward, gradient, getFirst(), widthOf(getInput())));
}

void ConcatOp::differentiate(Value gradient, Backward &backward) {
  int64_t first = 0;
  for (const Value input : getInputs()) {
    backward.add(input, SliceOp::create(backward, gradient, first, widthOf(input)));
    first += widthOf(input);
  }
}

void TransposeOp::differentiate(Value gradient, Backward &backward) {
  backward.add(getInput(), TransposeOp::create(backward, gradient));
}

} // namespace heddle
