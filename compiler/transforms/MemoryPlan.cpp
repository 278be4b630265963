#include "compiler/transforms/MemoryPlan.h"

#include "compiler/target/Layout.h"
#include "dialect/ir/Frozen.h"
#include "dialect/ops/Functions.h"
#include "runtime/Program.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

using namespace mlir;

namespace heddle {

static_assert(static_cast<int>(State::SecondMoments) == HEDDLE_SECOND_MOMENTS);
static_assert(settingCount * sizeof(float) == sizeof(heddle_settings));

Value storageOf(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return value;
  const unsigned index = result.getResultNumber();
  if (auto inPlace = dyn_cast<InPlaceOpInterface>(result.getOwner()))
    return storageOf(inPlace.getOverwritten(index));
  if (auto loop = dyn_cast<BlocksOp>(result.getOwner()))
    return storageOf(loop.getBody()->getTerminator()->getOperand(index));
  if (auto call = dyn_cast<func::CallOp>(result.getOwner())) {
    auto kernel = kernelOf(call);
    if (kernel.isExternal())
      return value;
    const Value inside = storageOf(kernel.front().getTerminator()->getOperand(index));
    if (auto argument = dyn_cast<BlockArgument>(inside))
      return storageOf(call.getOperand(argument.getArgNumber()));
  }
  return value;
}

Area areaOf(Value value) {
  using enum Area::Kind;
  value = storageOf(value);
  Operation *op = value.getDefiningOp();
  if (auto state = dyn_cast<StateOp>(op))
    return {State, static_cast<int64_t>(state.getKind())};
  if (isa<ParameterOp, SettingsOp>(op))
    return {State, isa<SettingsOp>(op) ? HEDDLE_SETTINGS : HEDDLE_VALUES};
  if (isa<PreparedOp>(op))
    return {Weights};

  auto function = op->getParentOfType<func::FuncOp>();
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    if (storageOf(result.get()) == value)
      return roleOf(function) == Role::Prepare ? Area{Weights}
                                               : Area{Result, result.getOperandNumber()};

  const bool forOneBlock =
      isa<BlocksOp>(op->getParentOp()) && llvm::none_of(value.getUsers(), llvm::IsaPred<YieldOp>);
  if (const auto domain = domainOf(value.getType()); domain && !forOneBlock)
    return {Pool, static_cast<int64_t>(*domain)};
  return {State, HEDDLE_SCRATCH};
}

int64_t offsetOf(Value value) {
  value = storageOf(value);
  auto offsets = value.getDefiningOp()->getAttrOfType<DenseI64ArrayAttr>(offsetsName);
  return offsets[cast<OpResult>(value).getResultNumber()];
}

int64_t rowBytesOf(ModuleOp module, Domain domain) {
  return module->getAttrOfType<DenseI64ArrayAttr>(rowBytesName)[static_cast<size_t>(domain)];
}

int64_t scratchBytesOf(ModuleOp module) {
  auto bytes = module->getAttrOfType<IntegerAttr>(scratchBytesName);
  return bytes ? bytes.getInt() : 0;
}

SmallVector<int64_t> weightOffsets(ModuleOp module) {
  SmallVector<int64_t> offsets = {0};
  if (auto prepare = findFunction(module, Role::Prepare))
    for (const Type type : prepare.getResultTypes())
      offsets.push_back(llvm::alignTo(offsets.back() + bytesOf(type), HEDDLE_BUFFER_ALIGNMENT));
  return offsets;
}

llvm::StringMap<int64_t> gradientStages(Block &body) {
  llvm::StringMap<int64_t> stages;
  int64_t stage = 0;
  for (Operation &op : body) {
    ++stage;
    op.walk([&](func::CallOp kernel) {
      for (const Value result : kernel.getResults())
        if (auto state = storageOf(result).getDefiningOp<StateOp>();
            state && state.getKind() == State::Gradients)
          stages[state.getName()] = stage;
    });
  }
  return stages;
}

ImageLayout::ImageLayout(ModuleOp module) {
  auto update = findFunction(module, Role::Update);
  if (!update)
    return;
  const auto add = [&](StringRef name, RankedTensorType type) {
    parameters.push_back({name.str(), type, bytes});
    bytes = llvm::alignTo(bytes + bytesOf(type), HEDDLE_BUFFER_ALIGNMENT);
  };
  for (StateOp state : update.getOps<StateOp>())
    if (state.getKind() == State::Values)
      add(state.getName(), state.getType());
  learnedBytes = bytes;
  for (const NamedAttribute frozen : frozenParameters(module))
    add(frozen.getName(), cast<RankedTensorType>(cast<TypeAttr>(frozen.getValue()).getValue()));
}

} // namespace heddle
