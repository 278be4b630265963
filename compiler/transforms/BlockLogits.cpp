#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_BLOCKLOGITS
#include "compiler/transforms/Passes.h.inc"

namespace {

SmallVector<Value> valuesOf(Operation *op) {
  SmallVector<Value> values = op->getOperands();
  llvm::append_range(values, op->getResults());
  return values;
}

/// Whether `op` calls a kernel that holds an op of the kind `Op`.
template <class Op>
bool calls(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  return call && !kernelOf(call).getOps<Op>().empty();
}

bool touches(Operation *op, Domain domain) {
  return llvm::any_of(valuesOf(op), [&](Value x) { return domainOf(x.getType()) == domain; });
}

/// The ops from the first to the last that make or use the logits, or a value that is as wide and
/// is computed from them.
SmallVector<Operation *> spanOfLogits(Operation *loss) {
  int64_t vocabulary = 0;
  for (const Value value : valuesOf(loss))
    if (isActivation(value.getType()))
      vocabulary = std::max(vocabulary, widthOf(value));

  llvm::SetVector<Operation *> wide;
  wide.insert(loss);
  for (size_t next = 0; next < wide.size(); next++) {
    for (const Value value : valuesOf(wide[next])) {
      if (isActivation(value.getType()) && widthOf(value) == vocabulary) {
        wide.insert(value.getDefiningOp());
        wide.insert_range(value.getUsers());
      }
    }
  }
  const auto [first, last] = std::ranges::minmax(
      wide.getArrayRef(), [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::next(last->getIterator()))));
}

void block(Operation *loss, int64_t rows) {
  SmallVector<Operation *> ops = spanOfLogits(loss);
  const auto needsWholeBatch = [](Operation *op) {
    return isa<func::ReturnOp>(op) || touches(op, Domain::Source) ||
           calls<AttendingOpInterface>(op) || calls<HistoryOpInterface>(op);
  };
  if (llvm::any_of(ops, needsWholeBatch))
    return;

  // What is the same for all rows is done once, before the loop.
  Operation *first = ops.front();
  llvm::erase_if(ops, [&](Operation *op) {
    if (touches(op, Domain::Target))
      return false;
    op->moveBefore(first);
    return true;
  });

  const auto isOutside = [&](Operation *user) { return !llvm::is_contained(ops, user); };
  SmallVector<Value> results;
  for (Operation *op : ops)
    for (const Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), isOutside))
        results.push_back(result);

  ImplicitLocOpBuilder b(loss->getLoc(), first);
  auto loop = BlocksOp::create(b, ValueRange(results).getTypes(), rows);
  for (auto [inner, outer] : llvm::zip(results, loop.getResults()))
    inner.replaceUsesWithIf(outer, [&](OpOperand &use) { return isOutside(use.getOwner()); });
  b.createBlock(&loop.getRegion());
  Operation *yield = YieldOp::create(b, results);
  for (Operation *op : ops)
    op->moveBefore(yield);
}

struct BlockLogits : impl::BlockLogitsBase<BlockLogits> {
  using Base::Base;

  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      auto kernels = function.getOps<func::CallOp>();
      if (const auto loss = llvm::find_if(kernels, calls<CrossEntropyOp>); loss != kernels.end())
        block(*loss, rows);
    }
  }
};

} // namespace
} // namespace heddle
