#include "compiler/target/WeightFormat.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/IR/PatternMatch.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_QUANTIZETRAINING
#include "compiler/transforms/Passes.h.inc"

namespace {

/// An outer product keeps a run of its right operand on the stack, in 384 bytes for each column.
constexpr int64_t widestInt16Outer = 8192;

struct QuantizeTraining : impl::QuantizeTrainingBase<QuantizeTraining> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto linear = dyn_cast<LinearOp>(op);
          linear && isInTraining(op) && isActivation(linear.getType()))
        IRRewriter(op).replaceOp(op, int16Format().quantizeProduct(linear));
      else if (auto outer = dyn_cast<OuterOp>(op))
        outer.setInt16(widthOf(outer.getRight()) <= widestInt16Outer);
    });
  }
};

} // namespace
} // namespace heddle
