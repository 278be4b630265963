#include "dialect/gradients/Backward.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {

void ShiftOp::differentiate(Value gradient, Backward &backward) {
  backward.add(getInput(), ShiftOp::create(backward, gradient, getSequences(), !getReverse()));
}

// A state reaches the loss by itself and through the next state:
//   total[i] = gradient[i] + decay[i + 1] * total[i + 1]
void ScanOp::differentiate(Value gradient, Backward &backward) {
  const Value nextDecay = ShiftOp::create(backward, getDecay(), getSequences(), !getReverse());
  const Value total = ScanOp::create(backward, nextDecay, gradient, getSequences(), !getReverse());
  const Value before = ShiftOp::create(backward, getResult(), getSequences(), getReverse());
  backward.add(getDecay(), backward.apply<arith::MulFOp>({total, before}));
  backward.add(getInput(), total);
}

} // namespace heddle
