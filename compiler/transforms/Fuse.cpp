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
        if ((result.use_empty() && (op->getNumResults() == 1 || isa<HeavyOpInterface>(op))) ||
            llvm::any_of(result.getUsers(), [&](Operation *user) { return !ops.contains(user); }))
          values.push_back(result);
    return values;
  }

  /// The locations of all ops, in order. The call keeps them, because its kernel may later be
  /// merged with an equal one that comes from other lines.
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
    if (!op->hasTrait<Epilogue>() || widthOf(op->getResult(0)) != widthOf(heavy->getResult(0)))
      break;
    group.ops.insert(op);
    // A second store pays where it saves a kernel: for an activation function, say, whose input the
    // backward pass needs.
    const bool savesKernel = llvm::all_of(op->getUsers(), llvm::IsaPred<func::CallOp>) &&
                             llvm::none_of(group.ops, llvm::IsaPred<InPlaceOpInterface>);
    if (group.outputs().size() <= (savesKernel ? 2 : 1))
      best = group.ops.size();
  }
  while (group.ops.size() > best)
    group.ops.pop_back();
  return group;
}

/// `heavy`, after the chain of ops that it can take in, which compute its first operand and nothing
/// else.
Group withPrologue(HeavyOpInterface heavy) {
  SmallVector<Operation *> chain = {heavy};
  while (chain.back()->getNumOperands() > 0) {
    const Value input = chain.back()->getOperand(0);
    Operation *producer = input.getDefiningOp();
    if (producer == nullptr || !input.hasOneUse() || !heavy.takesPrologue(producer, chain.back()))
      break;
    chain.push_back(producer);
  }
  Group group;
  group.ops.insert_range(llvm::reverse(chain));
  return group;
}

Group alone(Operation *op) {
  Group group;
  group.ops.insert(op);
  return group;
}

void fuseHeavyOps(Block &body, SymbolTable &symbols) {
  const auto heavyOps = llvm::to_vector(body.getOps<HeavyOpInterface>());
  // Going backwards gives a map of two products to the later one, so that the earlier one need not
  // wait for it.
  for (HeavyOpInterface heavy : llvm::reverse(heavyOps)) {
    Group group = heavy.takesEpilogue() ? withEpilogue(heavy) : withPrologue(heavy);
    group.outline(symbols, heavy->getName().stripDialect());
  }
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

/// A parameter that `prepare` returns unchanged still needs a kernel, which copies it from the
/// trainer's state to the weights.
void copyReturnedParameters(func::FuncOp prepare) {
  OpBuilder builder(prepare.front().getTerminator());
  for (OpOperand &result : prepare.front().getTerminator()->getOpOperands())
    if (auto parameter = result.get().getDefiningOp<ParameterOp>())
      result.set(MapOp::create(builder, parameter.getLoc(), parameter.getType(), result.get(),
                               [](OpBuilder &, ValueRange x) { return x.front(); }));
}

void outlineEachOp(Block &body, SymbolTable &symbols) {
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
      if (oneOpPerKernel)
        outlineEachOp(function.front(), symbols);
      fuseHeavyOps(function.front(), symbols);
      fuseRowOps(function.front(), symbols);
    }
  }
};

} // namespace
} // namespace heddle
