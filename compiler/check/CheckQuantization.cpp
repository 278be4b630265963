// int8 against f32.
#include "compiler/check/Checks.h"
#include "compiler/transforms/ExactWeights.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ops/Functions.h"
#include "dialect/reference/Interpreter.h"
#include "dialect/reference/Semantics.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/MapVector.h>
#include <mlir/Pass/PassManager.h>

#include <cmath>

using namespace mlir;

namespace heddle {
namespace {

/// A larger divergence fails the check. A model that works well in int8 has a tenth of it.
constexpr double divergenceLimit = 0.1;

/// How two sets of logits differ, as means over their tokens.
struct Discrepancy {
  /// The Kullback-Leibler divergence, in nats.
  double divergence = 0;
  /// The share of tokens for which both have the same best candidate.
  double sameChoice = 0;
};

Discrepancy discrepancyOf(std::span<const float> actual, std::span<const float> expected,
                          size_t vocabulary) {
  Discrepancy discrepancy;
  const size_t tokens = expected.size() / vocabulary;
  for (size_t token = 0; token < tokens; token++) {
    const auto p = expected.subspan(token * vocabulary, vocabulary);
    const auto q = actual.subspan(token * vocabulary, vocabulary);
    const double pTotal = reference::logSumExp(p), qTotal = reference::logSumExp(q);
    for (const auto [x, y] : llvm::zip(p, q))
      discrepancy.divergence += std::exp(x - pTotal) * ((x - pTotal) - (y - qTotal));
    if (std::ranges::max_element(p) - p.begin() == std::ranges::max_element(q) - q.begin())
      discrepancy.sameChoice++;
  }
  const auto count = static_cast<double>(tokens);
  return {std::isnan(discrepancy.divergence) ? INFINITY : discrepancy.divergence / count,
          discrepancy.sameChoice / count};
}

/// The parameters that are quantised, in the order of their first use, each with its uses.
llvm::MapVector<StringRef, SmallVector<Operation *>> quantizedParameters(ModuleOp module) {
  llvm::MapVector<StringRef, SmallVector<Operation *>> uses;
  ExactWeights exact(module);
  for (Operation &op : findForward(module).front())
    if (const Value weight = quantizableWeightOf(&op); weight && !exact.contains(weight))
      for (const StringRef name : parametersBehind(weight))
        uses[name].push_back(&op);
  return uses;
}

/// The reference interpreter's logits, with all but `kept` in int8.
std::vector<float> logitsKeeping(const LoadedModel &model, ArrayRef<StringRef> kept,
                                 const Pairs &pairs) {
  const OwningOpRef<ModuleOp> copy = model.module.get().clone();
  ModelInfo info = ModelInfo::read(*copy);
  llvm::transform(kept, std::back_inserter(info.exact), ExactWeights::patternFor);
  info.write(*copy);
  PassManager passes(copy.get().getContext());
  passes.addPass(createRoundCachesToBf16());
  passes.addPass(createQuantize());
  if (failed(passes.run(*copy)))
    throw Error("internal error: cannot quantise a part of the model");
  return reference::Interpreter(*copy, model.weights)
      .run(Role::Forward, reference::Batch::of(pairs.sources, pairs.targets))
      .front()
      .elements;
}

} // namespace

Verdict checkQuantization(const LoadedModel &model, const CompiledModel &quantized,
                          const CompiledModel &exact, const Pairs &pairs) {
  const size_t vocabulary = exact.model.program.vocabulary[HEDDLE_TARGET];
  const auto logitsOf = [&](const CompiledModel &compiled) {
    return runtime::Runner(compiled.model).forward(pairs.sources, pairs.targets);
  };
  const std::vector<float> expected = logitsOf(exact);
  const Discrepancy discrepancy = discrepancyOf(logitsOf(quantized), expected, vocabulary);
  Verdict verdict = {fmt::format("{:.2g} nats apart, with the same choice for {:.1f}% of {} tokens",
                                 discrepancy.divergence, 100 * discrepancy.sameChoice,
                                 expected.size() / vocabulary)};
  if (discrepancy.divergence <= divergenceLimit)
    return verdict;

  // The divergence grows as more of the parameters are quantised. Bisection finds the one at which
  // it rises most.
  const auto uses = quantizedParameters(*model.module);
  const auto names = llvm::to_vector(uses.keys());
  const auto withFirst = [&](size_t count) {
    return discrepancyOf(logitsKeeping(model, ArrayRef(names).drop_front(count), pairs), expected,
                         vocabulary)
        .divergence;
  };
  size_t low = 0, high = names.size();
  double below = withFirst(0), above = discrepancy.divergence;
  if (names.empty() || below > divergenceLimit) {
    const auto cannotBeKept = [](Operation &op) {
      const Value weight = quantizableWeightOf(&op);
      return weight ? parametersBehind(weight).empty()
                    : isa<AttentionOp>(op) && sideOf(op.getResult(0).getType()) == Domain::Target;
    };
    Block &body = findForward(*model.module).front();
    const auto first = llvm::find_if(body, cannotBeKept);
    verdict.fault = citeOp(first != body.end() ? &*first : &body.back()) +
                    " or a later op is ruined even with all parameters kept; use --precision f32";
    return verdict;
  }
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    if (const double between = withFirst(middle); !(between - below < above - between))
      std::tie(high, above) = std::pair(middle, between);
    else
      std::tie(low, below) = std::pair(middle, between);
  }
  // The uses of a tied weight cannot be told apart. The last is likely to be the output layer.
  const SmallVector<Operation *> users = uses.lookup(names[low]);
  verdict.fault =
      fmt::format("{}{} adds {:.2g} nats in int8; try --keep-f32 {}", citeOp(users.back()),
                  users.size() > 1 ? ", with the other uses of its weight," : "", above - below,
                  ExactWeights::patternFor(names[low]));
  return verdict;
}

} // namespace heddle
