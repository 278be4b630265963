#include "compiler/target/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/ops/Ops.h"
#include "runtime/Program.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

#include <array>
#include <map>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_PLANMEMORY
#include "compiler/transforms/Passes.h.inc"

namespace {

/// A first-fit allocator of offsets.
class Pool {
public:
  int64_t size = 0;

  int64_t allocate(int64_t bytes) {
    int64_t offset = 0;
    for (const auto [begin, end] : taken) {
      if (begin - offset >= bytes)
        break;
      offset = end;
    }
    taken[offset] = offset + bytes;
    size = std::max(size, offset + bytes);
    return offset;
  }

  void release(int64_t offset) { taken.erase(offset); }

private:
  std::map<int64_t, int64_t> taken;
};

/// For each op of `function`, the values whose memory is free once it has run.
DenseMap<Operation *, SmallVector<Value>> findDeaths(func::FuncOp function) {
  llvm::MapVector<Value, Operation *> lastUses;
  function.walk([&](Operation *op) {
    for (const ValueRange values : {ValueRange(op->getOperands()), ValueRange(op->getResults())}) {
      for (const Value value : values) {
        Value storage = storageOf(value);
        if (!isa<RankedTensorType>(storage.getType()))
          continue;
        // What comes from outside a loop is needed again in its next round.
        Operation *outer = storage.getParentBlock()->findAncestorOpInBlock(*op);
        lastUses[storage] = outer != nullptr ? outer : op;
      }
    }
  });
  DenseMap<Operation *, SmallVector<Value>> deaths;
  for (const auto [value, op] : lastUses)
    deaths[op].push_back(value);
  return deaths;
}

class Planner {
public:
  Planner(ModuleOp module, bool keepValues)
      : keepValues(keepValues), weights(weightOffsets(module)) {
    for (const ImageLayout::Parameter &parameter : ImageLayout(module).parameters)
      parameters[parameter.name] = parameter.offset;
  }

  LogicalResult plan(func::FuncOp function) {
    if (!llvm::all_of(function.getArgumentTypes(), llvm::IsaPred<SequencesType>))
      return function.emitError("expected a function of sequences alone");
    if (failed(verifyFused(function.front())))
      return failure();
    const auto deaths = findDeaths(function);
    function.walk([&](Operation *op) {
      if (op->getNumResults() > 0 && !isa<arith::ConstantOp>(op)) {
        const auto offsets =
            llvm::map_to_vector(op->getResults(), [&](Value x) { return place(x); });
        op->setAttr(offsetsName, DenseI64ArrayAttr::get(op->getContext(), offsets));
      }
      if (keepValues)
        return;
      // Memory is released only after the results are placed, so no kernel overwrites what it
      // reads.
      for (const Value value : deaths.lookup(op))
        if (Pool *pool = poolOf(value); pool != nullptr && !isCache(value.getType()))
          pool->release(offsetOf(value));
    });
    return success();
  }

  std::array<Pool, HEDDLE_DOMAINS> pools;
  Pool scratch;

private:
  static std::optional<StringRef> parameterOf(Operation *op) {
    if (isa<ParameterOp, StateOp>(op))
      return cast<StringAttr>(*op->getInherentAttr("name")).getValue();
    return std::nullopt;
  }

  LogicalResult verifyFused(Block &body) const {
    for (Operation &op : body.without_terminator()) {
      if (auto loop = dyn_cast<BlocksOp>(op); loop && failed(verifyFused(*loop.getBody())))
        return failure();
      if (!isa<func::CallOp, BlocksOp>(op) && !isGiven(&op))
        return op.emitOpError("is not in a kernel");
      if (auto prepared = dyn_cast<PreparedOp>(op);
          prepared && prepared.getIndex() >= weights.size() - 1)
        return op.emitOpError("names no result of @prepare");
      if (const auto name = parameterOf(&op); name && !parameters.contains(*name))
        return op.emitOpError("names no parameter of @update");
    }
    return success();
  }

  Pool *poolOf(Value value) {
    const Area area = areaOf(value);
    if (area.kind == Area::Kind::Pool)
      return &pools.at(area.index);
    return area == Area{Area::Kind::State, HEDDLE_SCRATCH} ? &scratch : nullptr;
  }

  /// The room that `value` takes in its pool.
  int64_t sizeOf(Value value) {
    const Type type = value.getType();
    if (poolOf(value) != &scratch)
      return rowBytesOf(type);
    if (isConstant(type))
      return llvm::alignTo(bytesOf(type), HEDDLE_BUFFER_ALIGNMENT);
    auto loop = cast<BlocksOp>(value.getParentBlock()->getParentOp());
    return rowBytesOf(type) * llvm::alignTo(loop.getRows(), HEDDLE_ROW_GRANULE);
  }

  int64_t place(Value value) {
    Operation *op = value.getDefiningOp();
    if (storageOf(value) != value)
      return offsetOf(value);
    if (const auto name = parameterOf(op))
      return parameters.at(*name);
    if (auto prepared = dyn_cast<PreparedOp>(op))
      return weights[prepared.getIndex()];
    if (auto cache = dyn_cast<CacheOp>(op)) {
      const auto [entry, isNew] = caches.try_emplace(cache.getIndex());
      if (isNew)
        entry->second = poolOf(value)->allocate(sizeOf(value));
      return entry->second;
    }
    if (areaOf(value).kind == Area::Kind::Weights) {
      const auto results = op->getBlock()->getTerminator()->getOperands();
      return weights[llvm::find(results, value) - results.begin()];
    }
    Pool *pool = poolOf(value);
    return pool != nullptr ? pool->allocate(sizeOf(value)) : 0;
  }

  bool keepValues;
  SmallVector<int64_t> weights;
  llvm::StringMap<int64_t> parameters;
  std::map<uint64_t, int64_t> caches;
};

struct PlanMemory : impl::PlanMemoryBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Planner planner(module, keepValues);
    for (const func::FuncOp function : module.getOps<func::FuncOp>())
      if (callsKernels(function) && failed(planner.plan(function)))
        return signalPassFailure();
    Builder builder(module);
    module->setAttr(rowBytesName, builder.getDenseI64ArrayAttr(llvm::map_to_vector(
                                      planner.pools, [](const Pool &pool) { return pool.size; })));
    if (planner.scratch.size > 0)
      module->setAttr(scratchBytesName, builder.getI64IntegerAttr(planner.scratch.size));
  }
};

} // namespace
} // namespace heddle
