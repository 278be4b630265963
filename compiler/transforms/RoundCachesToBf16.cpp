#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_ROUNDCACHESTOBF16
#include "compiler/transforms/Passes.h.inc"

namespace {

Value roundToBf16(Value rows) {
  OpBuilder builder(rows.getContext());
  builder.setInsertionPointAfterValue(rows);
  return MapOp::create(builder, rows.getLoc(), rows, [&](OpBuilder &b, ValueRange x) -> Value {
    return arith::TruncFOp::create(b, rows.getLoc(), b.getBF16Type(), x.front());
  });
}

struct RoundCachesToBf16 : impl::RoundCachesToBf16Base<RoundCachesToBf16> {
  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    DenseMap<Value, Value> copies;
    for (AttentionOp op : forward.getOps<AttentionOp>()) {
      if (domainOf(op.getType()) != Domain::Target)
        continue;
      for (OpOperand *operand : op.getHistory()) {
        Value &rounded = copies[operand->get()];
        if (!rounded)
          rounded = roundToBf16(operand->get());
        operand->set(rounded);
      }
    }
  }
};

} // namespace
} // namespace heddle
