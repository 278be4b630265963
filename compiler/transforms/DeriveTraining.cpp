#include "compiler/transforms/Passes.h"
#include "dialect/ir/Frozen.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/IRMapping.h>

#include <map>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_DERIVETRAINING
#include "compiler/transforms/Passes.h.inc"

namespace {

bool isLearned(ParameterOp parameter) {
  return !frozenParameters(parameter->getParentOfType<ModuleOp>()).contains(parameter.getName());
}

/// Builds a function before `forward`.
class FunctionBuilder : public ImplicitLocOpBuilder {
public:
  FunctionBuilder(func::FuncOp forward, Role role, TypeRange arguments)
      : ImplicitLocOpBuilder(forward.getLoc(), forward),
        function(createFunction(*this, forward.getLoc(), role, arguments)) {
    setInsertionPointToEnd(function.addEntryBlock());
    settings = SettingsOp::create(*this, RankedTensorType::get({settingCount}, getF32Type()));
  }

  Value state(State kind, ParameterOp parameter) {
    return StateOp::create(*this, parameter.getLoc(), parameter.getType(), kind,
                           parameter.getName());
  }

  void finish(ValueRange results) {
    func::ReturnOp::create(*this, results);
    function.setType(getFunctionType(function.getArgumentTypes(), results.getTypes()));
  }

  func::FuncOp function;
  Value settings;
};

/// The ops that `result` needs, each after its inputs. Unlike the order in which they were traced,
/// this does not depend on the order in which a C++ compiler evaluates arguments.
void collect(Value result, llvm::SetVector<Operation *> &ops) {
  Operation *op = result.getDefiningOp();
  if (op == nullptr || ops.contains(op))
    return;
  for (const Value input : inputsOf(op))
    collect(input, ops);
  ops.insert(op);
}

/// Builds the function that gives each target token's loss.
func::FuncOp deriveLoss(func::FuncOp forward, Role role) {
  FunctionBuilder b(forward, role, forward.getArgumentTypes());
  const Value logits = forward.front().getTerminator()->getOperand(0);
  llvm::SetVector<Operation *> ops;
  collect(logits, ops);

  IRMapping copies;
  copies.map(forward.getArguments(), b.function.getArguments());
  for (Operation *op : ops) {
    if (auto parameter = dyn_cast<ParameterOp>(op); parameter && isLearned(parameter))
      copies.map(parameter.getResult(), b.state(State::Values, parameter));
    else
      b.clone(*op, copies);
  }
  b.setLoc(logits.getLoc());
  auto loss = CrossEntropyOp::create(b, copies.lookup(logits), b.settings,
                                     b.function.getArguments().back());
  b.finish({loss.getLoss(), loss.getPlain()});
  // Training sentences are often so short that tiles of queries cost more than they save.
  for (AttentionOp attention : b.function.getOps<AttentionOp>())
    attention.setRowwise(true);
  return b.function;
}

/// Gives each place that asks for dropout a site of its own.
void enableDropout(func::FuncOp function) {
  int sites = 0;
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    ImplicitLocOpBuilder b(op.getLoc(), &op);
    const auto nextSite = [&] {
      return arith::ConstantOp::create(b, b.getI32IntegerAttr(sites++)).getResult();
    };
    if (auto attention = dyn_cast<AttentionOp>(op); attention && !attention.getDropout().isZero()) {
      attention.getSiteMutable().assign(nextSite());
    } else if (auto dropout = dyn_cast<DropoutOp>(op); dropout && !dropout.getRate().isZero()) {
      const Value sequences =
          function.getArgument(static_cast<unsigned>(sideOf(dropout.getType())));
      dropout.replaceAllUsesWith(
          DropOp::create(b, dropout.getInput(), sequences, nextSite(), dropout.getRate())
              .getResult());
      dropout.erase();
    }
  }
}

Value squaresOf(FunctionBuilder &b, Value tensor) {
  return MapOp::create(b, tensor, [&](OpBuilder &inside, ValueRange x) {
    return arith::MulFOp::create(inside, b.getLoc(), x[0], x[0]).getResult();
  });
}

/// The squares of all gradients, summed into one row.
Value sumOfSquares(FunctionBuilder &b, ArrayRef<ParameterOp> parameters) {
  std::map<int64_t, Value> byWidth;
  for (ParameterOp parameter : parameters) {
    const Value squares = squaresOf(b, b.state(State::Gradients, parameter));
    Value &sum = byWidth[widthOf(squares)];
    if (!sum)
      sum = ZerosOp::create(b, RankedTensorType::get({1, widthOf(squares)}, b.getF32Type()));
    sum = AccumulateOp::create(b, squares, sum);
  }
  return ConcatOp::create(b, llvm::to_vector(llvm::make_second_range(byWidth)));
}

void deriveUpdate(func::FuncOp forward, ArrayRef<ParameterOp> parameters) {
  FunctionBuilder b(forward, Role::Update, {});
  auto clip = ClipOp::create(b, sumOfSquares(b, parameters), b.settings);
  for (const ParameterOp parameter : parameters) {
    SmallVector<Value> operands;
    for (const State kind :
         {State::Values, State::Gradients, State::FirstMoments, State::SecondMoments})
      operands.push_back(b.state(kind, parameter));
    const Value squares = ReduceOp::create(b, Reduction::Sum, squaresOf(b, operands.front()));
    operands.append({squares, clip.getFactor(), b.settings});
    AdamOp::create(b, operands);
  }
  b.finish(clip.getNorm());
}

struct DeriveTraining : impl::DeriveTrainingBase<DeriveTraining> {
  void runOnOperation() override {
    func::FuncOp forward = findForward(getOperation());
    if (!forward)
      return signalPassFailure();
    // Unused parameters count too, as a model folder must hold every parameter that its definition
    // declares.
    auto parameters = llvm::filter_to_vector(forward.getOps<ParameterOp>(), isLearned);
    llvm::sort(parameters, [](ParameterOp a, ParameterOp b) { return a.getName() < b.getName(); });
    if (parameters.empty()) {
      forward.emitError("the model has no parameters, so there is nothing to train");
      return signalPassFailure();
    }

    deriveLoss(forward, Role::Evaluate);
    enableDropout(deriveLoss(forward, Role::Gradient));
    deriveUpdate(forward, parameters);
  }
};

} // namespace
} // namespace heddle
