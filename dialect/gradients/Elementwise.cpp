#include "dialect/gradients/Backward.h"
#include "dialect/gradients/Scalars.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {

// The body is computed again from the inputs. Canonicalisation drops those that a derivative does
// not need, so they are not kept for the backward pass.
void MapOp::differentiate(Value gradient, Backward &backward) {
  SmallVector<Value> inputs = getInputs();
  inputs.push_back(gradient);
  for (const BlockArgument argument : getBody()->getArguments()) {
    const auto body = [&](OpBuilder &inside, ValueRange x) {
      return buildDerivative(inside, getRegion(), x.drop_back(), argument, x.back());
    };
    if (const Value input = inputs[argument.getArgNumber()]; backward.wants(input))
      backward.add(input, MapOp::create(backward, getType(), inputs, body));
  }
}

void GenerateOp::differentiate(Value gradient, Backward &backward) {
  const auto generate = [&](auto define, Value value) -> Value {
    auto op = GenerateOp::create(backward, getType());
    define(op.getRegion(), getRegion(), value);
    return op;
  };
  for (LookupOp lookup : getOps<LookupOp>()) {
    backward.addInPlace(lookup.getTable(), [&](Value sum) {
      const Value slopes = generate(defineDerivative, lookup);
      const Value amounts = backward.apply<arith::MulFOp>({gradient, slopes});
      const Value rows = generate(defineValue, lookup.getRow());
      const Value columns = generate(defineValue, lookup.getColumn());
      return ScatterOp::create(backward, amounts, rows, columns, sum);
    });
  }
}

void DropOp::differentiate(Value gradient, Backward &backward) {
  backward.add(getInput(),
               DropOp::create(backward, gradient, getSequences(), getSite(), getRate()));
}

} // namespace heddle
