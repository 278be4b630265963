#include "compiler/explain/Outline.h"

#include "compiler/explain/Repeats.h"
#include "compiler/transforms/ExactWeights.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"

#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Path.h>
#include <mlir/IR/TypeUtilities.h>

#include <map>

using namespace mlir;

namespace heddle {
namespace {

/// What must be equal for two calls to be folded. Row kernels past the embedding count as one: a
/// layer's last also holds the start of whatever follows, which is not always another layer.
StringRef kindOf(func::CallOp call) {
  const auto standsOut = [](Operation &op) {
    return op.hasTrait<Heavy>() || isa<AppendOp, TokensOp>(op);
  };
  return llvm::any_of(kernelOf(call).front(), standsOut) ? call.getCallee() : "";
}

/// "linear int8, map, append"
std::string opsOf(ArrayRef<func::CallOp> calls) {
  SmallVector<Operation *> ops;
  for (const func::CallOp call : calls)
    llvm::append_range(ops, llvm::make_pointer_range(kernelOf(call).front().without_terminator()));
  llvm::SetVector<StringRef> names;
  for (Operation &op : llvm::make_pointee_range(ops)) {
    const bool ofBytes = llvm::any_of(
        isa<LinearOp>(op) ? TypeRange(op.getOperandTypes()) : TypeRange(op.getResultTypes()),
        [](Type type) { return getElementTypeOrSelf(type).isInteger(8); });
    if (isa<LinearOp>(op))
      names.insert(ofBytes ? "linear int8" : "linear f32");
    else if (!isa<TokensOp, PositionsOp>(op))
      names.insert(ofBytes ? "to int8" : op.getName().stripDialect());
  }
  return llvm::join(names, ", ");
}

/// "model.cpp:12,14 layers.h:3"
std::string linesOf(ArrayRef<func::CallOp> calls) {
  llvm::MapVector<StringRef, std::set<unsigned>> files;
  for (func::CallOp call : calls) {
    call.getLoc()->walk([&](Location location) {
      if (auto place = dyn_cast<FileLineColLoc>(location))
        files[llvm::sys::path::filename(place.getFilename())].insert(place.getLine());
      return WalkResult::advance();
    });
  }
  std::vector<std::string> parts;
  for (const auto &[file, lines] : files)
    parts.push_back(fmt::format("{}:{}", file.str(), fmt::join(lines, ",")));
  return llvm::join(parts, " ");
}

std::vector<std::string> parametersOf(ArrayRef<func::CallOp> calls) {
  auto prepare = calls.front()->getParentOfType<ModuleOp>().lookupSymbol<func::FuncOp>("prepare");
  llvm::SetVector<StringRef> names;
  for (func::CallOp call : calls)
    for (const Value operand : call.getOperands())
      if (auto prepared = operand.getDefiningOp<PreparedOp>())
        names.insert_range(
            parametersBehind(prepare.front().getTerminator()->getOperand(prepared.getIndex())));
  return foldNames(names.getArrayRef());
}

Outline::Kernel summarize(ArrayRef<func::CallOp> calls) {
  func::CallOp call = calls.front();
  Outline::Kernel kernel;
  kernel.ops = opsOf(calls);
  kernel.cost.add(costsOf(call));
  kernel.lines = linesOf(calls);
  kernel.parameters = parametersOf(calls);
  for (const Type type : call.getResultTypes())
    kernel.width = std::max(kernel.width, widthOf(type));
  return kernel;
}

/// Follows values from the calls that make them to those that read them, through the caches too.
class Wiring {
public:
  /// Notes that `call` is one of those that the kernel `index` stands for. Calls come in order.
  void add(func::CallOp call, size_t index, std::set<size_t> &inputs) {
    for (const Value operand : call.getOperands()) {
      const bool isWritten = llvm::any_of(
          call.getResults(), [&](Value result) { return storageOf(result) == storageOf(operand); });
      auto cache = operand.getDefiningOp<CacheOp>();
      if (makers.contains(operand))
        inputs.insert(makers.at(operand));
      else if (cache && !isWritten && writers.contains(cache.getIndex()))
        inputs.insert(writers.at(cache.getIndex()));
    }
    for (const Value result : call.getResults()) {
      makers[result] = index;
      if (auto cache = storageOf(result).getDefiningOp<CacheOp>())
        writers[cache.getIndex()] = index;
    }
  }

private:
  DenseMap<Value, size_t> makers;
  std::map<uint64_t, size_t> writers;
};

} // namespace

Outline::Outline(ModuleOp module) : weightBytes(weightOffsets(module).back()) {
  llvm::StringSet<> counted;
  module.walk([&](ParameterOp op) {
    if (counted.insert(op.getName()).second)
      parameterCount += op.getType().getNumElements();
  });

  Wiring wiring;
  for (const StringRef name : {"encode", "prefill", "step"}) {
    const Domain side = name == "encode" ? Domain::Source : Domain::Target;
    auto code = module.lookupSymbol<func::FuncOp>(name);
    if (!code || code.getOps<func::CallOp>().empty())
      continue;
    const auto calls = llvm::to_vector(code.getOps<func::CallOp>());
    Function &function = functions.emplace_back();
    function.name = name;
    function.side = stringifyDomain(side);
    function.calls = std::ssize(calls);
    for (const func::CallOp call : calls)
      function.cost.add(costsOf(call));
    function.cacheBytes = rowBytesOf(module, cacheOf(side));

    for (const auto [first, period, times] : findRepeats(llvm::map_to_vector(calls, kindOf))) {
      const size_t start = kernels.size();
      function.layers.push_back({start, start + period, times});
      for (size_t place = 0; place < period; place++) {
        SmallVector<func::CallOp> alike;
        for (size_t time = 0; time < times; time++)
          alike.push_back(calls[first + time * period + place]);
        kernels.push_back(summarize(alike));
      }
      for (size_t i = 0; i < period * times; i++)
        wiring.add(calls[first + i], start + i % period, kernels[start + i % period].inputs);
    }
  }
}

} // namespace heddle
