// int8 or int4 against f32.
#include "compiler/check/Checks.h"
#include "compiler/probe/Discrepancy.h"
#include "compiler/probe/Int8Probe.h"
#include "compiler/probe/Simulation.h"
#include "compiler/transforms/ExactWeights.h"
#include "dialect/ops/Functions.h"

#include <fmt/format.h>

using namespace mlir;

namespace heddle {
namespace {

/// A larger divergence fails the check. A model that works well in int8 has a tenth of it.
constexpr double int8DivergenceLimit = 0.1;

} // namespace

Verdict checkQuantization(const LoadedModel &model, const CompiledModel &quantized,
                          const CompiledModel &exact, const Pairs &pairs, Precision precision) {
  const bool inInt4 = precision == Precision::Int4;
  const double divergenceLimit = inInt4 ? int4DivergenceLimit : int8DivergenceLimit;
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
  Simulation simulation(*model.module, model.weights,
                        reference::Batch::of(pairs.sources, pairs.targets));
  if (inInt4)
    simulation.use(int4Format());
  const auto uses = simulation.quantizedParameters();
  const auto names = llvm::to_vector(uses.keys());
  const auto withFirst = [&](size_t count) {
    return discrepancyOf(simulation.logitsKeeping(ArrayRef(names).drop_front(count)).elements,
                         expected, vocabulary)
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
      fmt::format("{}{} adds {:.2g} nats in {}; try --keep-f32 {}", citeOp(users.back()),
                  users.size() > 1 ? ", with the other uses of its weight," : "", above - below,
                  inInt4 ? "int4" : "int8", ExactWeights::patternFor(names[low]));
  return verdict;
}

} // namespace heddle
