// Compiled code against the reference interpreter.
#include "compiler/check/Blame.h"
#include "compiler/check/Checks.h"
#include "dialect/ops/Ops.h"
#include "dialect/reference/Interpreter.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace heddle {
namespace {

using reference::Matrix;

bool isFinite(const Matrix &matrix) {
  return llvm::all_of(matrix.elements, [](float x) { return std::isfinite(x); });
}

/// The `distance` between two results of a kernel, apart from what may rightly differ.
double errorOf(Matrix actual, Matrix expected, Type type) {
  const Type element = getElementTypeOrSelf(type);
  const auto stepAt = [&](float y) -> float {
    if (element.isBF16())
      return std::abs(y) / 128;
    return element.isInteger(8) ? 1 : 0;
  };
  for (auto [x, y] : llvm::zip(actual.elements, expected.elements)) {
    // `where` may yet discard what is not finite, and a last bit can turn a coarser rounding.
    if (!std::isfinite(y))
      x = y = 0;
    else if (std::abs(x - y) <= stepAt(y))
      x = y;
  }
  return distance(actual.elements, expected.elements);
}

enum class Inputs : std::uint8_t {
  Own,      ///< The reference goes its own way, so errors add up.
  Compiled, ///< It goes on from each compiled result, so each kernel answers only for itself.
};

Verdict compareResults(const Specimen &specimen, const Pairs &pairs, Inputs inputs) {
  runtime::Runner runner(specimen.model);
  const std::vector<float> logits = runner.forward(pairs.sources, pairs.targets);

  int count = 0;
  double worst = 0;
  std::string fault;
  reference::Interpreter interpreter(*specimen.lowered.module, specimen.lowered.weights);
  interpreter.observer = [&](Value value, Matrix &expected) {
    if (!value.getDefiningOp<func::CallOp>())
      return;
    Matrix actual = expected;
    if (isReadable(value))
      actual = specimen.read(runner, value, static_cast<int>(expected.height));
    else
      actual.elements = logits;
    const double error = errorOf(actual, expected, value.getType());
    if (error > roundingTolerance && fault.empty())
      fault = fmt::format("{} is off by {:.2g} when compiled", blame(value.getDefiningOp()), error);
    count++;
    worst = std::max(worst, error);
    if (inputs == Inputs::Compiled)
      expected = std::move(actual);
  };
  interpreter.run("forward", reference::Batch::of(pairs.sources, pairs.targets));
  return {fmt::format("{} results differ by at most {:.2g}", count, worst), fault};
}

/// The op at which `value`, which is one of the `spoilt`, got what makes it so.
Operation *originOf(Value value, const DenseSet<Value> &spoilt) {
  for (const Value input : inputsOf(value.getDefiningOp()))
    if (spoilt.contains(input))
      return originOf(input, spoilt);
  return value.getDefiningOp();
}

} // namespace

Verdict checkKernels(const Specimen &specimen, const Pairs &pairs) {
  return compareResults(specimen, pairs, Inputs::Compiled);
}

Verdict checkLogits(LoadedModel &model, const Specimen &exact, const Pairs &pairs) {
  DenseSet<Value> spoilt;
  reference::Interpreter interpreter(*model.module, model.weights);
  interpreter.observer = [&](Value value, const Matrix &matrix) {
    if (!isFinite(matrix))
      spoilt.insert(value);
  };
  Matrix expected =
      interpreter.run("forward", reference::Batch::of(pairs.sources, pairs.targets)).front();
  const Value logits =
      model.module->lookupSymbol<func::FuncOp>("forward").front().getTerminator()->getOperand(0);
  if (spoilt.contains(logits))
    return {"the logits are not finite",
            blame(originOf(logits, spoilt)) + " gives what is not finite, from inputs that are"};

  // A softmax ignores what a row's logits have in common, so that must not widen the tolerance.
  std::vector<float> actual = runtime::Runner(exact.model).forward(pairs.sources, pairs.targets);
  for (int64_t r = 0; r < expected.height; r++) {
    const float middle = expected(r, expected.width / 2);
    for (int64_t c = 0; c < expected.width; c++) {
      actual[r * expected.width + c] -= middle;
      expected(r, c) -= middle;
    }
  }
  const double error = distance(actual, expected.elements);
  Verdict verdict = {fmt::format("the logits in f32 differ by {:.2g}", error)};
  if (error <= roundingTolerance)
    return verdict;

  // With a kernel for each op, a fault has one line. If it is gone then, fusion has a part in it.
  CompileOptions options = exact.options;
  options.fuse = false;
  verdict.fault = compareResults(Specimen(model, options), pairs, Inputs::Own).fault;
  if (verdict.fault.empty())
    verdict.fault = compareResults(exact, pairs, Inputs::Own).fault;
  if (verdict.fault.empty())
    verdict.fault = blame(logits.getDefiningOp()) + " is changed by the compiler's passes";
  return verdict;
}

} // namespace heddle
