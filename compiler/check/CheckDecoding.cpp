// The cached decoder against the forward pass.
#include "compiler/check/Blame.h"
#include "compiler/check/Checks.h"
#include "compiler/check/harness/Stepper.h"
#include "dialect/ops/Functions.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <map>

using namespace mlir;

namespace heddle {
namespace {

Operation *firstOpOf(func::CallOp call) { return &kernelOf(call).front().front(); }

/// Pairs the results of the decoder's kernels with those of `@forward`, where they are fused alike.
class Twins {
public:
  Twins(const Specimen &specimen, const Pairs &pairs) : specimen(specimen), full(specimen.model) {
    logits = full.forward(pairs.sources, pairs.targets);
    const std::map<Key, Value> whole = resultsOf("forward");
    for (const StringRef function : {"encode", "prefill", "step"})
      for (const auto &[key, value] : resultsOf(function))
        if (whole.contains(key))
          twins[value] = whole.at(key);
  }

  /// Compares what the last call of `stepper`, which was to `function`, has left.
  [[nodiscard]] Operation *firstToDiffer(StringRef function, const Stepper &stepper) const {
    for (func::CallOp call : callsOf(function)) {
      for (const Value result : call.getResults()) {
        // A prompt may take several calls, of which only the caches keep a trace.
        const bool isKept = function != "prefill" || isCache(result.getType());
        if (twins.contains(result) && isKept && differs(result, stepper)) {
          Operation *earlier = suspectBefore(call);
          return earlier != nullptr ? earlier : call;
        }
      }
    }
    return nullptr;
  }

  std::vector<float> logits;

private:
  /// A result's lines, side and place among its kernel's, and how many such have come before it.
  using Key = std::tuple<const void *, Domain, unsigned, unsigned, int>;

  [[nodiscard]] SmallVector<func::CallOp> callsOf(StringRef name) const {
    auto function = specimen.lowered.module.get().lookupSymbol<func::FuncOp>(name);
    return function ? llvm::to_vector(function.getOps<func::CallOp>())
                    : SmallVector<func::CallOp>();
  }

  [[nodiscard]] std::map<Key, Value> resultsOf(StringRef function) const {
    std::map<Key, Value> results;
    for (func::CallOp call : callsOf(function)) {
      // A shift of a cache that is still to be written is only a part of a scan.
      const bool isOfDecoder =
          isa<AppendOp>(firstOpOf(call)) ||
          (isa<ShiftOp>(firstOpOf(call)) && call.getOperand(0).getDefiningOp<CacheOp>());
      for (const OpResult result : call.getResults()) {
        if (isOfDecoder || !isReadable(result))
          continue;
        Key key = {call.getLoc().getAsOpaquePointer(), sideOf(result.getType()),
                   result.getResultNumber(), call.getNumResults(), 0};
        while (!results.try_emplace(key, result).second)
          std::get<int>(key)++;
      }
    }
    return results;
  }

  [[nodiscard]] bool differs(Value value, const Stepper &stepper) const {
    const auto side = static_cast<heddle_domain>(sideOf(value.getType()));
    const bool cached = isCache(value.getType());
    const int all = stepper.tokens(side), count = static_cast<int>(stepper.rows().size());
    const reference::Matrix expected = specimen.read(full, twins.at(value), all);
    const reference::Matrix actual = specimen.read(stepper.runner, value, cached ? all : count);
    return llvm::any_of(llvm::enumerate(stepper.rows()), [&](const auto &entry) {
      const auto [index, row] = entry;
      return distance(actual.row(cached ? stepper.slotOf(side, row) : index), expected.row(row)) >
             roundingTolerance;
    });
  }

  /// A kernel that leads to `call` and reads other tokens, but has no twin to clear it.
  [[nodiscard]] Operation *suspectBefore(func::CallOp call) const {
    for (const Value operand : call.getOperands()) {
      auto maker = operand.getDefiningOp<func::CallOp>();
      if (!maker || twins.contains(operand))
        continue;
      if (isa<HistoryOpInterface>(firstOpOf(maker)))
        return maker;
      if (Operation *earlier = suspectBefore(maker))
        return earlier;
    }
    return nullptr;
  }

  const Specimen &specimen;
  runtime::Runner full;
  DenseMap<Value, Value> twins;
};

} // namespace

Verdict checkDecoding(const Specimen &specimen, const Pairs &pairs) {
  const auto vocabulary = static_cast<int>(specimen.model.program.vocabulary[HEDDLE_TARGET]);
  const Twins twins(specimen, pairs);
  Stepper stepper(specimen.model, pairs);
  Operation *culprit =
      twins.firstToDiffer(specimen.model.variant.encode != nullptr ? "encode" : "prefill", stepper);

  double worst = 0;
  while (stepper.advance()) {
    const runtime::Candidates found = stepper.step(std::min(vocabulary, 8));
    for (const auto [index, row] : llvm::enumerate(stepper.rows())) {
      const auto full = std::span(twins.logits).subspan(size_t{1} * row * vocabulary, vocabulary);
      worst = std::max(worst, distance(found.slice(index, 1), full));
    }
    if (culprit == nullptr)
      culprit = twins.firstToDiffer("step", stepper);
  }

  Verdict verdict = {fmt::format("the best scores differ by at most {:.2g}", worst)};
  if (worst > roundingTolerance) {
    Block &step = specimen.lowered.module.get().lookupSymbol<func::FuncOp>("step").front();
    verdict.fault = blame(culprit != nullptr ? culprit : step.getTerminator()->getPrevNode()) +
                    " gives another result in the cached decoder";
  }
  return verdict;
}

} // namespace heddle
