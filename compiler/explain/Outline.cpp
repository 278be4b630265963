#include "compiler/explain/Outline.h"

#include "compiler/transforms/ExactWeights.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ir/Diagnostics.h"
#include "dialect/ops/Functions.h"

#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <mlir/IR/TypeUtilities.h>

#include <map>

using namespace mlir;

namespace heddle {
namespace {

/// The `period` elements of a list from `first`, `times` times over.
struct Repeat {
  size_t first, period, times;
};

Repeat largestRepeat(ArrayRef<StringRef> list) {
  const auto saving = [](const Repeat &repeat) { return repeat.period * (repeat.times - 1); };
  Repeat best = {0, list.size(), 1};
  for (size_t period = 1; 2 * period <= list.size(); period++) {
    for (size_t first = 0, next = period; next < list.size(); next++) {
      if (list[next] != list[next - period])
        first = next + 1 - period;
      else if (const Repeat found = {first, period, (next + 1 - first) / period};
               saving(found) > saving(best))
        best = found;
    }
  }
  return best;
}

/// Covers `list` with repeats, in order, taking first those that shorten it the most.
std::vector<Repeat> findRepeats(ArrayRef<StringRef> list) {
  if (list.empty())
    return {};
  const Repeat largest = largestRepeat(list);
  const size_t end = largest.first + largest.period * largest.times;
  std::vector<Repeat> repeats = findRepeats(list.take_front(largest.first));
  repeats.push_back(largest);
  for (const Repeat &later : findRepeats(list.drop_front(end)))
    repeats.push_back({end + later.first, later.period, later.times});
  return repeats;
}

/// `names`, where those that differ only in their numbers are one, with a `*` for each of those.
std::vector<std::string> foldNames(ArrayRef<StringRef> names) {
  using Path = llvm::SmallVector<StringRef>;
  const auto alike = [](StringRef a, StringRef b) {
    const auto isNumber = [](StringRef part) {
      return part == "*" || (!part.empty() && llvm::all_of(part, llvm::isDigit));
    };
    return a == b || (isNumber(a) && isNumber(b));
  };
  std::vector<Path> paths;
  for (const StringRef name : names) {
    Path path;
    name.split(path, '.');
    const auto known = llvm::find_if(
        paths, [&](const Path &other) { return std::ranges::equal(other, path, alike); });
    if (known == paths.end()) {
      paths.push_back(path);
      continue;
    }
    for (auto [folded, part] : llvm::zip(*known, path))
      if (folded != part)
        folded = "*";
  }
  std::vector<std::string> folded;
  folded.reserve(paths.size());
  for (const Path &path : paths)
    folded.push_back(llvm::join(path, "."));
  return folded;
}

/// What must be equal for two calls to be folded. Row kernels past the embedding count as one: a
/// layer's last also holds the start of whatever follows, which is not always another layer.
StringRef kindOf(func::CallOp call) {
  const auto standsOut = [](Operation &op) {
    return isa<HeavyOpInterface, AppendOp, TokensOp>(op);
  };
  return llvm::any_of(kernelOf(call).front(), standsOut) ? call.getCallee() : "";
}

/// "linear int8, map, append"
std::string opsOf(ArrayRef<func::CallOp> calls) {
  SmallVector<Operation *> ops;
  for (const func::CallOp call : calls)
    llvm::append_range(ops, llvm::make_pointer_range(kernelOf(call).front().without_terminator()));
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
  for (Operation *op : ops) {
    if (auto linear = dyn_cast<LinearOp>(op))
      names.insert("linear " + packingOf(linear.getWeight().getType()).getFormat().getId().str());
    else if (getElementTypeOrSelf(op->getResult(0)).isInteger(8))
      names.insert("to int8");
    else if (!isa<TokensOp, PositionsOp>(op))
      names.insert(op->getName().stripDialect().str());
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
  auto prepare = findFunction(calls.front()->getParentOfType<ModuleOp>(), Role::Prepare);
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
  Operation &first = kernelOf(call).front().front();
  kernel.isProduct = isa<LinearOp>(first);
  kernel.readsOtherTokens = isa<HistoryOpInterface>(first);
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
  for (const Role role : {Role::Encode, Role::Prefill, Role::Step}) {
    const Domain side = role == Role::Encode ? Domain::Source : Domain::Target;
    auto code = findFunction(module, role);
    if (!code || code.getOps<func::CallOp>().empty())
      continue;
    const auto calls = llvm::to_vector(code.getOps<func::CallOp>());
    Function &function = functions.emplace_back();
    function.name = stringifyRole(role);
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
