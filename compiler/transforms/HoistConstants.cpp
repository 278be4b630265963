#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Transforms/CSE.h>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_HOISTCONSTANTS
#include "compiler/transforms/Passes.h.inc"

namespace {

bool isIn(func::FuncOp function, Value value) {
  return value.getParentBlock() == &function.front();
}

/// Whether `op` gives the same constants in every call, with what is in `prepare` so far.
bool isFixed(Operation &op, func::FuncOp prepare) {
  return op.getNumResults() > 0 && llvm::all_of(op.getResultTypes(), isConstant) &&
         !isa<StateOp, SettingsOp>(op) && isMemoryEffectFree(&op) &&
         llvm::all_of(inputsOf(&op), [&](Value x) { return isIn(prepare, x); });
}

/// Moves the fixed constants of `function` to the end of `prepare`, and returns the uses left
/// behind.
SmallVector<OpOperand *> hoist(func::FuncOp function, func::FuncOp prepare) {
  for (Operation &op : llvm::make_early_inc_range(function.front()))
    if (isFixed(op, prepare))
      op.moveBefore(prepare.front().getTerminator());

  SmallVector<OpOperand *> uses;
  function.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (isIn(prepare, operand.get()))
        uses.push_back(&operand);
  });
  return uses;
}

struct HoistConstants : impl::HoistConstantsBase<HoistConstants> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
    for (func::FuncOp function : functions) {
      if (function.isExternal() || llvm::any_of(function.getArgumentTypes(), isConstant)) {
        function.emitError("expected a function with a body, and no constant as an argument");
        return signalPassFailure();
      }
    }
    IRRewriter builder(OpBuilder::atBlockBegin(module.getBody()));
    auto prepare = createFunction(builder, module.getLoc(), Role::Prepare, {});
    builder.setInsertionPointToEnd(prepare.addEntryBlock());
    auto end = func::ReturnOp::create(builder, module.getLoc());

    SmallVector<OpOperand *> uses;
    for (const func::FuncOp function : functions)
      uses.append(hoist(function, prepare));
    // This also redirects `uses`, to one copy of what several functions computed.
    DominanceInfo dominance;
    eliminateCommonSubExpressions(builder, dominance, prepare);

    llvm::SetVector<Value> results;
    DenseMap<std::pair<Operation *, Value>, Value> readers;
    for (OpOperand *use : uses) {
      const Value constant = use->get();
      results.insert(constant);
      auto function = use->getOwner()->getParentOfType<func::FuncOp>();
      Value &reader = readers[{function, constant}];
      if (!reader) {
        builder.setInsertionPoint(function.front().findAncestorOpInBlock(*use->getOwner()));
        reader = PreparedOp::create(builder, constant.getLoc(), constant.getType(),
                                    llvm::find(results, constant) - results.begin());
      }
      use->set(reader);
    }
    end->setOperands(results.getArrayRef());
    prepare.setType(builder.getFunctionType({}, end.getOperandTypes()));
  }
};

} // namespace
} // namespace heddle
