#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_NARROWCACHES
#include "compiler/transforms/Passes.h.inc"

namespace {

Value inHalfTheBits(Value rows) {
  OpBuilder builder(rows.getContext());
  builder.setInsertionPointAfterValue(rows);
  return MapOp::create(builder, rows.getLoc(), rows, [&](OpBuilder &b, ValueRange x) -> Value {
    return arith::TruncFOp::create(b, rows.getLoc(), b.getBF16Type(), x.front());
  });
}

struct NarrowCaches : impl::NarrowCachesBase<NarrowCaches> {
  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    DenseMap<Value, Value> narrowed;
    for (AttentionOp op : forward.getOps<AttentionOp>()) {
      if (domainOf(op.getType()) != Domain::Target)
        continue;
      for (OpOperand *operand : op.getHistory()) {
        Value &narrow = narrowed[operand->get()];
        if (!narrow)
          narrow = inHalfTheBits(operand->get());
        operand->set(narrow);
      }
    }
  }
};

} // namespace
} // namespace heddle
