#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_NARROWTRAINING
#include "compiler/transforms/Passes.h.inc"

namespace {

/// An outer product keeps a run of its right operand on the stack, in 384 bytes for each column.
constexpr int64_t widestNarrowOuter = 8192;

void multiplyNarrow(LinearOp op) {
  // Beside what computes the input, so that they can share a kernel.
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  b.setInsertionPointAfterValue(op.getInput());
  auto x = NarrowOp::create(b, op.getInput());

  b.setInsertionPoint(op);
  auto w = NarrowOp::create(b, op.getWeight());
  const Value product = LinearOp::create(b, x.getValues(), w.getValues());
  const auto scale = [&](OpBuilder &inside, ValueRange e) -> Value {
    const Value half = arith::MulFOp::create(inside, b.getLoc(), e[0], e[1]);
    return arith::MulFOp::create(inside, b.getLoc(), half, e[2]);
  };
  op.replaceAllUsesWith(
      MapOp::create(b, ValueRange{product, w.getScales(), x.getScales()}, scale).getResult());
  op.erase();
}

struct NarrowTraining : impl::NarrowTrainingBase<NarrowTraining> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto linear = dyn_cast<LinearOp>(op);
          linear && isInTraining(op) && isActivation(linear.getType()))
        multiplyNarrow(linear);
      else if (auto outer = dyn_cast<OuterOp>(op))
        outer.setNarrow(widthOf(outer.getRight()) <= widestNarrowOuter);
    });
  }
};

} // namespace
} // namespace heddle
