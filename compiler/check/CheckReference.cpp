// Compiled code against the reference interpreter.
#include "compiler/check/Checks.h"
#include "dialect/ops/Functions.h"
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
    // A later `where` may discard what is not finite. And a difference in the last bit of an f32
    // can move its rounding to bf16 or to a byte by a whole step.
    if (!std::isfinite(y))
      x = y = 0;
    else if (std::abs(x - y) <= stepAt(y))
      x = y;
  }
  return distance(actual.elements, expected.elements);
}

enum class Inputs : std::uint8_t {
  Own,      ///< The reference uses its own results, so errors add up.
  Compiled, ///< It uses the compiled results, so each error is that of one kernel.
};

Verdict compareResults(const CompiledModel &compiled, const Pairs &pairs, Inputs inputs) {
  runtime::Runner runner(compiled.model);
  const std::vector<float> logits = runner.forward(pairs.sources, pairs.targets);

  int count = 0;
  double worst = 0;
  std::string fault;
  reference::Interpreter interpreter(*compiled.lowered.module, compiled.lowered.weights);
  interpreter.observer = [&](Value value, Matrix &expected) {
    if (!value.getDefiningOp<func::CallOp>())
      return;
    Matrix actual = expected;
    if (isReadable(value))
      actual = compiled.read(runner, value, static_cast<int>(expected.height));
    else
      actual.elements = logits;
    const double error = errorOf(actual, expected, value.getType());
    if (error > roundingTolerance && fault.empty())
      fault =
          fmt::format("{} is off by {:.2g} when compiled", citeOp(value.getDefiningOp()), error);
    count++;
    worst = std::max(worst, error);
    if (inputs == Inputs::Compiled)
      expected = std::move(actual);
  };
  interpreter.run(Role::Forward, reference::Batch::of(pairs.sources, pairs.targets));
  return {fmt::format("{} results differ by at most {:.2g}", count, worst), fault};
}

/// The earliest op behind `value` whose result is not finite, though its inputs are.
Operation *originOf(Value value, const DenseSet<Value> &notFinite) {
  for (const Value input : inputsOf(value.getDefiningOp()))
    if (notFinite.contains(input))
      return originOf(input, notFinite);
  return value.getDefiningOp();
}

} // namespace

Verdict checkKernels(const CompiledModel &compiled, const Pairs &pairs) {
  return compareResults(compiled, pairs, Inputs::Compiled);
}

Verdict checkLogits(LoadedModel &model, const CompiledModel &exact, const Pairs &pairs) {
  DenseSet<Value> notFinite;
  reference::Interpreter interpreter(*model.module, model.weights);
  interpreter.observer = [&](Value value, const Matrix &matrix) {
    if (!isFinite(matrix))
      notFinite.insert(value);
  };
  Matrix expected =
      interpreter.run(Role::Forward, reference::Batch::of(pairs.sources, pairs.targets)).front();
  const Value logits =
      findFunction(*model.module, Role::Forward).front().getTerminator()->getOperand(0);
  if (notFinite.contains(logits))
    return {"the logits are not finite", citeOp(originOf(logits, notFinite)) +
                                             " gives what is not finite, from inputs that are"};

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

  // Without fusion each kernel is one op, so a fault can be put down to one line. If the fault then
  // disappears, the fused kernels are compared instead.
  CompileOptions options = exact.options;
  options.fuse = false;
  verdict.fault = compareResults(CompiledModel(model, options), pairs, Inputs::Own).fault;
  if (verdict.fault.empty())
    verdict.fault = compareResults(exact, pairs, Inputs::Own).fault;
  if (verdict.fault.empty())
    verdict.fault = citeOp(logits.getDefiningOp()) + " is changed by the compiler's passes";
  return verdict;
}

} // namespace heddle
