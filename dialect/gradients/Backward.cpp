#include "dialect/gradients/Backward.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

#include "dialect/gradients/Differentiable.cpp.inc"

using namespace mlir;

namespace heddle {

Backward::Backward(func::FuncOp function)
    : ImplicitLocOpBuilder(function.getLoc(), function.front().getTerminator()),
      function(function) {
  for (Operation &op : function.front())
    if (isa<StateOp>(op) || llvm::any_of(inputsOf(&op), [&](Value x) { return wants(x); }))
      learned.insert_range(op.getResults());
}

LogicalResult Backward::build(CrossEntropyOp loss) {
  auto function = loss->getParentOfType<func::FuncOp>();
  SmallVector<Operation *> ops;
  for (Operation *op = loss->getPrevNode(); op != nullptr; op = op->getPrevNode())
    if (op->getNumResults() > 0 && !isa<StateOp>(op))
      ops.push_back(op);

  Backward backward(function);
  backward.add(loss.getLogits(), loss.getGradient());
  // No constant depends on an activation, so they can wait until all sums over tokens are complete.
  for (const bool constants : {false, true}) {
    for (Operation *op : ops) {
      const Value result = op->getResult(0), gradient = backward.gradients.lookup(result);
      if (!gradient || isConstant(result.getType()) != constants)
        continue;
      auto rule = dyn_cast<DifferentiableOpInterface>(op);
      if (!rule)
        return op->emitOpError("has no gradient");
      backward.setLoc(op->getLoc());
      rule.differentiate(gradient, backward);
    }
  }
  return success();
}

void Backward::add(Value x, Value gradient) {
  if (!wants(x))
    return;
  if (widthOf(x) != widthOf(gradient))
    gradient = ReduceOp::create(*this, Reduction::Sum, gradient);
  if (isConstant(x.getType())) {
    addInPlace(x, [&](Value sum) { return AccumulateOp::create(*this, gradient, sum); });
    return;
  }
  const Value earlier = gradients.lookup(x);
  gradients[x] = earlier ? apply<arith::AddFOp>({earlier, gradient}) : gradient;
}

void Backward::addInPlace(Value constant, function_ref<Value(Value)> sum) {
  if (!wants(constant))
    return;
  Value earlier = gradients.lookup(constant);
  if (auto parameter = constant.getDefiningOp<StateOp>(); parameter && !earlier)
    earlier = StateOp::create(*this, constant.getType(), State::Gradients, parameter.getName());
  else if (!earlier)
    earlier = ZerosOp::create(*this, constant.getType());
  const Value later = sum(earlier);
  gradients[constant] = later;
}

} // namespace heddle
