#include "compiler/Layout.h"
#include "compiler/transforms/MemoryPlan.h"
#include "compiler/transforms/Passes.h"
#include "dialect/Ops.h"
#include "runtime/Program.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <array>
#include <map>

using namespace mlir;

namespace heddle {
#define GEN_PASS_DEF_PLANMEMORY
#include "compiler/transforms/Passes.h.inc"

namespace {

constexpr StringLiteral offsetsName = "heddle.offsets", rowBytesName = "heddle.row_bytes";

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

bool isPooled(Value value) {
  return domainOf(value.getType()) &&
         llvm::none_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>);
}

/// The operand of `call` that its kernel appends to.
Value appendedCache(func::CallOp call) {
  auto kernel = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  AppendOp append = *kernel.getOps<AppendOp>().begin();
  return call.getOperand(cast<BlockArgument>(append.getCache()).getArgNumber());
}

class Planner {
public:
  explicit Planner(ModuleOp module) : weights(weightOffsets(module)) {}

  LogicalResult plan(func::FuncOp function) {
    if (!llvm::all_of(function.getArgumentTypes(), llvm::IsaPred<SequencesType>))
      return function.emitError("expected a function of sequences alone");
    for (Operation &op : function.front().without_terminator()) {
      if (!isa<func::CallOp, CacheOp, PreparedOp>(op))
        return op.emitOpError("is not in a kernel");
      if (auto prepared = dyn_cast<PreparedOp>(op);
          prepared && prepared.getIndex() >= weights.size() - 1)
        return op.emitOpError("names no result of @prepare");
      const auto offsets = llvm::map_to_vector(op.getResults(), [&](Value x) { return place(x); });
      op.setAttr(offsetsName, DenseI64ArrayAttr::get(op.getContext(), offsets));
      // Only now, so that no kernel writes over what it reads.
      for (const Value value : llvm::concat<const Value>(SmallVector<Value>(op.getOperands()),
                                                         SmallVector<Value>(op.getResults())))
        if (isActivation(value.getType()) && isPooled(value) &&
            llvm::none_of(value.getUsers(), [&](Operation *x) { return op.isBeforeInBlock(x); }))
          poolOf(value).release(offsetOf(value));
    }
    return success();
  }

  [[nodiscard]] SmallVector<int64_t> rowBytes() const {
    return llvm::map_to_vector(pools, [](const Pool &pool) { return pool.size; });
  }

private:
  Pool &poolOf(Value value) {
    return pools.at(static_cast<size_t>(domainOf(value.getType()).value_or(Domain::Source)));
  }

  int64_t place(Value value) {
    if (auto prepared = value.getDefiningOp<PreparedOp>())
      return weights[prepared.getIndex()];
    if (auto cache = value.getDefiningOp<CacheOp>()) {
      const auto [entry, isNew] = caches.try_emplace(cache.getIndex());
      if (isNew)
        entry->second = poolOf(value).allocate(rowBytesOf(value.getType()));
      return entry->second;
    }
    if (isCache(value.getType()))
      return offsetOf(appendedCache(value.getDefiningOp<func::CallOp>()));
    return isPooled(value) ? poolOf(value).allocate(rowBytesOf(value.getType())) : 0;
  }

  SmallVector<int64_t> weights;
  std::array<Pool, HEDDLE_DOMAINS> pools;
  std::map<uint64_t, int64_t> caches;
};

struct PlanMemory : impl::PlanMemoryBase<PlanMemory> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Planner planner(module);
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (function.isPublic() && function.getName() != "prepare" && failed(planner.plan(function)))
        return signalPassFailure();
    module->setAttr(rowBytesName, DenseI64ArrayAttr::get(&getContext(), planner.rowBytes()));
  }
};

} // namespace

int64_t offsetOf(Value value) {
  auto offsets = value.getDefiningOp()->getAttrOfType<DenseI64ArrayAttr>(offsetsName);
  return offsets[cast<OpResult>(value).getResultNumber()];
}

int64_t rowBytesOf(ModuleOp module, Domain domain) {
  return module->getAttrOfType<DenseI64ArrayAttr>(rowBytesName)[static_cast<size_t>(domain)];
}

SmallVector<int64_t> weightOffsets(ModuleOp module) {
  SmallVector<int64_t> offsets = {0};
  if (auto prepare = module.lookupSymbol<func::FuncOp>("prepare"))
    for (const Type type : prepare.getResultTypes())
      offsets.push_back(llvm::alignTo(offsets.back() + bytesOf(type), HEDDLE_BUFFER_ALIGNMENT));
  return offsets;
}

} // namespace heddle
