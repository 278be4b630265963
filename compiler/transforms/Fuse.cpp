#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/IRMapping.h>

#include <array>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_FUSE
#include "compiler/transforms/Passes.h.inc"

namespace {

/// Ops of one block, in order, whose results nothing else uses before the last of them.
class Group {
public:
  llvm::SetVector<Operation *> ops;

  [[nodiscard]] bool feeds(Operation *op) const {
    return llvm::any_of(op->getOperands(),
                        [&](Value x) { return ops.contains(x.getDefiningOp()); });
  }

  [[nodiscard]] SmallVector<Value> inputs() const {
    llvm::SetVector<Value> values;
    for (Operation *op : ops)
      op->walk([&](Operation *nested) {
        for (Value x : nested->getOperands())
          if (x.getParentBlock() == op->getBlock() && !ops.contains(x.getDefiningOp()))
            values.insert(x);
      });
    return values.takeVector();
  }

  [[nodiscard]] SmallVector<Value> outputs() const {
    SmallVector<Value> values;
    for (Operation *op : ops)
      for (const Value result : op->getResults())
        if ((result.use_empty() && (op->getNumResults() == 1 || op->hasTrait<Heavy>())) ||
            llvm::any_of(result.getUsers(), [&](Operation *user) { return !ops.contains(user); }))
          values.push_back(result);
    return values;
  }

  /// The first op's first. A call keeps them, as its kernel may be merged with one of other lines.
  [[nodiscard]] Location allLocations() const {
    SmallVector<Location> locations;
    for (Operation *op : ops)
      op->walk<WalkOrder::PreOrder>(
          [&](Operation *nested) { locations.push_back(nested->getLoc()); });
    return FusedLoc::get(ops.front()->getContext(), locations);
  }

  /// Moves the ops to a function of their own, and calls it in their place.
  void outline(SymbolTable &symbols, StringRef name) {
    const SmallVector<Value> arguments = inputs(), results = outputs();
    const Location location = ops.front()->getLoc();
    OpBuilder builder(location.getContext());
    auto kernel = func::FuncOp::create(
        location, name, builder.getFunctionType(ValueRange(arguments), ValueRange(results)));
    kernel.setPrivate();
    symbols.insert(kernel);

    IRMapping mapping;
    builder.setInsertionPointToEnd(kernel.addEntryBlock());
    mapping.map(arguments, kernel.getArguments());
    for (Operation *op : ops)
      builder.clone(*op, mapping);
    func::ReturnOp::create(builder, location, llvm::map_to_vector(results, [&](Value x) {
                             return mapping.lookup(x);
                           }));

    builder.setInsertionPointAfter(ops.back());
    auto call = func::CallOp::create(builder, allLocations(), kernel, arguments);
    for (auto [result, replacement] : llvm::zip(results, call.getResults()))
      Value(result).replaceAllUsesWith(replacement);
    while (!ops.empty())
      ops.pop_back_val()->erase();
  }
};

/// `heavy` and its epilogue. In between, several values may be live, as x and tanh(x) are in GELU.
Group withEpilogue(Operation *heavy) {
  Group group;
  group.ops.insert(heavy);
  size_t best = 1;
  for (Operation *op = heavy->getNextNode(); op != nullptr; op = op->getNextNode()) {
    if (!group.feeds(op))
      continue;
    if (!isa<MapOp, DropOp, AppendOp>(op) ||
        widthOf(op->getResult(0)) != widthOf(heavy->getResult(0)))
      break;
    group.ops.insert(op);
    // A second store pays where it saves a kernel: for an activation function, say, whose input the
    // backward pass needs.
    const bool savesKernel = llvm::all_of(op->getUsers(), llvm::IsaPred<func::CallOp>) &&
                             llvm::none_of(group.ops, llvm::IsaPred<AppendOp>);
    if (group.outputs().size() <= (savesKernel ? 2 : 1))
      best = group.ops.size();
  }
  while (group.ops.size() > best)
    group.ops.pop_back();
  return group;
}

/// `op`, after the chain of `Prologue` ops that computes its first operand and nothing else.
template <class... Prologue>
Group withPrologue(Operation *op) {
  SmallVector<Operation *> chain = {op};
  const auto extend = [&]<class Kind>() {
    const Value input = chain.back()->getOperand(0);
    if (input.getDefiningOp<Kind>() && input.hasOneUse())
      chain.push_back(input.getDefiningOp());
  };
  (extend.template operator()<Prologue>(), ...);
  Group group;
  group.ops.insert_range(llvm::reverse(chain));
  return group;
}

Group alone(Operation *op) {
  Group group;
  group.ops.insert(op);
  return group;
}

Group groupAround(Operation *heavy) {
  if (isa<AccumulateOp>(heavy))
    return withPrologue<MapOp>(heavy);
  if (isa<PackOp>(heavy))
    return withPrologue<NarrowOp, TransposeOp>(heavy);
  if (isa<ScanOp>(heavy)) // It reads its own result back.
    return alone(heavy);
  const bool givesRows = heavy->getNumResults() == 1 && isActivation(heavy->getResultTypes()[0]);
  return givesRows ? withEpilogue(heavy) : alone(heavy);
}

void fuseHeavyOps(Block &body, SymbolTable &symbols) {
  const auto heavyOps = llvm::filter_to_vector(llvm::make_pointer_range(body), [](Operation *op) {
    return op->hasTrait<Heavy>() || isa<PackOp>(op);
  });
  // Last first: a map of two products goes to the later one, and the other need not wait for it.
  for (Operation *heavy : llvm::reverse(heavyOps))
    groupAround(heavy).outline(symbols, heavy->getName().stripDialect());
}

void fuseRowOps(Block &body, SymbolTable &symbols) {
  std::array<Group, 2> open;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    if (isGiven(&op))
      continue;
    const bool isKernel = isa<func::CallOp, func::ReturnOp>(op);
    if (!isKernel && isActivation(op.getResultTypes().front())) {
      open.at(static_cast<size_t>(sideOf(op.getResultTypes().front()))).ops.insert(&op);
      continue;
    }
    for (Group &group : open)
      if (group.feeds(&op) || (isa<func::ReturnOp>(op) && !group.ops.empty()))
        group.outline(symbols, "rows");
    if (!isKernel)
      alone(&op).outline(symbols, op.getName().stripDialect());
  }
}

/// A parameter that `prepare` returns as it is must still get from its image to the weights.
void copyReturnedParameters(func::FuncOp prepare) {
  OpBuilder builder(prepare.front().getTerminator());
  for (OpOperand &result : prepare.front().getTerminator()->getOpOperands())
    if (auto parameter = result.get().getDefiningOp<ParameterOp>())
      result.set(MapOp::create(builder, parameter.getLoc(), parameter.getType(), result.get(),
                               [](OpBuilder &, ValueRange x) { return x.front(); }));
}

void outlineSingly(Block &body, SymbolTable &symbols) {
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    if (!isGiven(&op))
      alone(&op).outline(symbols, op.getName().stripDialect());
}

struct Fuse : impl::FuseBase<Fuse> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!callsKernels(function))
        continue;
      copyReturnedParameters(function);
      if (singly)
        outlineSingly(function.front(), symbols);
      fuseHeavyOps(function.front(), symbols);
      fuseRowOps(function.front(), symbols);
    }
  }
};

} // namespace
} // namespace heddle
