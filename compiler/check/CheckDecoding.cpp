// The cached decoder against the forward pass.
#include "compiler/check/Checks.h"
#include "compiler/check/harness/ForcedDecoder.h"
#include "dialect/ops/Functions.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <map>

using namespace mlir;

namespace heddle {
namespace {

Operation *firstOpOf(func::CallOp call) { return &kernelOf(call).front().front(); }

/// Pairs the results of the decoder's kernels with those of `@forward`, where they are fused alike.
class Counterparts {
public:
  Counterparts(const CompiledModel &compiled, const Pairs &pairs)
      : compiled(compiled), full(compiled.model) {
    logits = full.forward(pairs.sources, pairs.targets);
    const std::map<Key, Value> whole = resultsOf(Role::Forward);
    for (const Role function : {Role::Encode, Role::Prefill, Role::Step})
      for (const auto &[key, value] : resultsOf(function))
        if (whole.contains(key))
          counterparts[value] = whole.at(key);
  }

  /// The first kernel whose result differs from the forward pass's, or null. The last call of
  /// `decoder` must have been to `function`.
  [[nodiscard]] Operation *firstToDiffer(Role function, const ForcedDecoder &decoder) const {
    for (func::CallOp call : callsOf(function)) {
      for (const Value result : call.getResults()) {
        // A prompt may take several calls, of which only the caches keep a trace.
        const bool isKept = function != Role::Prefill || isCache(result.getType());
        if (counterparts.contains(result) && isKept && differs(result, decoder)) {
          Operation *earlier = uncomparedBefore(call);
          return earlier != nullptr ? earlier : call;
        }
      }
    }
    return nullptr;
  }

  std::vector<float> logits;

private:
  /// What two results must share to be paired: the location, the side, the index among their
  /// kernel's results, the number of those, and how many earlier results agree in all of that.
  using Key = std::tuple<const void *, Domain, unsigned, unsigned, int>;

  [[nodiscard]] SmallVector<func::CallOp> callsOf(Role role) const {
    auto function = findFunction(compiled.lowered.module.get(), role);
    return function ? llvm::to_vector(function.getOps<func::CallOp>())
                    : SmallVector<func::CallOp>();
  }

  [[nodiscard]] std::map<Key, Value> resultsOf(Role function) const {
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

  [[nodiscard]] bool differs(Value value, const ForcedDecoder &decoder) const {
    const auto side = static_cast<heddle_domain>(sideOf(value.getType()));
    const bool cached = isCache(value.getType());
    const int all = decoder.tokens(side), count = static_cast<int>(decoder.rows().size());
    const reference::Matrix expected = compiled.read(full, counterparts.at(value), all);
    const reference::Matrix actual = compiled.read(decoder.runner, value, cached ? all : count);
    return llvm::any_of(llvm::enumerate(decoder.rows()), [&](const auto &entry) {
      const auto [index, row] = entry;
      return distance(actual.row(cached ? decoder.slotOf(side, row) : index), expected.row(row)) >
             roundingTolerance;
    });
  }

  /// A kernel that feeds `call` and reads other tokens, and that could not be compared itself, as
  /// the forward pass has no counterpart of it. Or null.
  [[nodiscard]] Operation *uncomparedBefore(func::CallOp call) const {
    for (const Value operand : call.getOperands()) {
      auto maker = operand.getDefiningOp<func::CallOp>();
      if (!maker || counterparts.contains(operand))
        continue;
      if (isa<HistoryOpInterface>(firstOpOf(maker)))
        return maker;
      if (Operation *earlier = uncomparedBefore(maker))
        return earlier;
    }
    return nullptr;
  }

  const CompiledModel &compiled;
  runtime::Runner full;
  DenseMap<Value, Value> counterparts;
};

} // namespace

Verdict checkDecoding(const CompiledModel &compiled, const Pairs &pairs) {
  const auto vocabulary = static_cast<int>(compiled.model.program.vocabulary[HEDDLE_TARGET]);
  const Counterparts forward(compiled, pairs);
  ForcedDecoder decoder(compiled.model, pairs);
  Operation *faulty = forward.firstToDiffer(
      compiled.model.variant.encode != nullptr ? Role::Encode : Role::Prefill, decoder);

  double worst = 0;
  while (decoder.advance()) {
    const runtime::Candidates found = decoder.step(std::min(vocabulary, 8));
    for (const auto [index, row] : llvm::enumerate(decoder.rows())) {
      const auto full = std::span(forward.logits).subspan(size_t{1} * row * vocabulary, vocabulary);
      worst = std::max(worst, distance(found.slice(index, 1), full));
    }
    if (faulty == nullptr)
      faulty = forward.firstToDiffer(Role::Step, decoder);
  }

  Verdict verdict = {fmt::format("the best scores differ by at most {:.2g}", worst)};
  if (worst > roundingTolerance) {
    Block &step = findFunction(compiled.lowered.module.get(), Role::Step).front();
    verdict.fault = citeOp(faulty != nullptr ? faulty : step.getTerminator()->getPrevNode()) +
                    " gives another result in the cached decoder";
  }
  return verdict;
}

} // namespace heddle
