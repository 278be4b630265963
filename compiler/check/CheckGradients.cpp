// Gradients against finite differences.
#include "compiler/check/Checks.h"
#include "dialect/ops/Functions.h"
#include "runtime/exec/Learner.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>
#include <numeric>
#include <random>

using namespace mlir;

namespace heddle {
namespace {

CompileOptions forTraining(CompileOptions options) {
  options.artifact = Artifact::TrainingProgram;
  options.precision = Precision::F32;
  options.int16Training = false;
  return options;
}

double innerProduct(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

/// A direction whose elements are about 1 in size. It follows the gradient, where the signal is,
/// and has a random part, in case the gradient misses something.
std::vector<float> directionFor(std::span<const float> gradient) {
  const double size =
      std::sqrt(innerProduct(gradient, gradient) / static_cast<double>(gradient.size()));
  std::minstd_rand random(gradient.size());
  std::vector<float> direction;
  for (const float slope : gradient)
    direction.push_back(static_cast<float>((size > 0 ? slope / size : 0) +
                                           (random() > std::minstd_rand::max() / 2 ? 0.5 : -0.5)));
  return direction;
}

/// Compares a compiled trainer's gradients with central finite differences of its loss on some
/// pairs.
class FiniteDifferences {
public:
  /// Compiles a trainer. The model must have no dropout.
  FiniteDifferences(LoadedModel &model, CompileOptions options, const Pairs &pairs);

  /// What a step of a parameter adds to the loss, by the gradient and by running the model.
  struct Change {
    double predicted, measured;
    bool agrees;
  };
  /// Tries ever smaller steps of `parameter`, and returns the first that agrees, or else the last.
  Change along(const std::string &parameter);

private:
  /// Steps by `size` times `direction`, to either side of `values`.
  Change step(const std::string &parameter, std::span<const float> values,
              std::span<const float> gradient, std::span<const float> direction, double size);

  CompiledModel compiled;
  runtime::Learner learner;
  std::vector<runtime::Sequence> labels;
  std::vector<runtime::Example> examples;
  /// How much rounding alone can change the loss.
  double noise = 0;
};

FiniteDifferences::FiniteDifferences(LoadedModel &model, CompileOptions options, const Pairs &pairs)
    : compiled(model, forTraining(std::move(options))), learner(compiled.model),
      labels(pairs.targets) {
  const bool readsSource = compiled.model.variant.encode != nullptr;
  for (auto [source, target] : llvm::zip(pairs.sources, labels)) {
    // The labels are reversed, as the loss of a trained model's own output is too flat to measure.
    target.erase(target.begin());
    std::ranges::reverse(target);
    target.push_back(static_cast<runtime::Token>(compiled.model.program.end_token));
    examples.push_back({std::span(source).first(readsSource ? source.size() : 0), target});
  }
  const runtime::Loss loss = learner.accumulate(examples);
  noise = 1e-6 * (loss.smoothed + static_cast<double>(loss.tokens));
}

FiniteDifferences::Change FiniteDifferences::along(const std::string &parameter) {
  const std::vector<float> values = learner.download(HEDDLE_VALUES, parameter);
  const std::vector<float> gradient = learner.download(HEDDLE_GRADIENTS, parameter);
  const std::vector<float> direction = directionFor(gradient);
  const double slope = std::abs(innerProduct(gradient, direction));
  if (!std::isfinite(slope))
    return {.predicted = slope, .measured = 0, .agrees = false};

  // A step must change the loss by more than rounding does, yet be short enough for the loss to be
  // nearly linear along it.
  Change change{};
  for (const double scale : {1.0, 0.2, 0.04}) {
    change = step(parameter, values, gradient, direction,
                  scale * std::min(0.02, 500 * noise / std::max(slope, 1e-30)));
    if (change.agrees)
      break;
  }
  learner.upload(HEDDLE_VALUES, parameter, values);
  return change;
}

FiniteDifferences::Change FiniteDifferences::step(const std::string &parameter,
                                                  std::span<const float> values,
                                                  std::span<const float> gradient,
                                                  std::span<const float> direction, double size) {
  Change change{};
  for (const double side : {1, -1}) {
    std::vector<float> moved(values.size());
    for (size_t i = 0; i < moved.size(); i++) {
      moved[i] = static_cast<float>(values[i] + side * size * direction[i]);
      // The prediction uses the step as it was rounded to f32.
      change.predicted += side * gradient[i] * (moved[i] - values[i]);
    }
    learner.upload(HEDDLE_VALUES, parameter, moved);
    change.measured += side * learner.evaluate(examples).smoothed;
  }
  change.agrees =
      std::abs(change.measured - change.predicted) <= 0.02 * std::abs(change.predicted) + noise;
  return change;
}

LoadedModel withoutDropout(const LoadedModel &model) {
  LoadedModel copy;
  copy.module = model.module.get().clone();
  copy.weights = model.weights;
  copy.module->walk([](DropoutOp op) { op.setRate(APFloat(0.0)); });
  copy.module->walk([](AttentionOp op) { op.setDropout(APFloat(0.0)); });
  return copy;
}

/// The ops of the function that read `value`, last first.
SmallVector<Operation *> readersOf(Value value) {
  llvm::SetVector<Operation *> readers;
  for (Operation *user : value.getUsers())
    readers.insert(value.getParentBlock()->findAncestorOpInBlock(*user));
  SmallVector<Operation *> ops = readers.takeVector();
  llvm::sort(ops, [](Operation *a, Operation *b) { return b->isBeforeInBlock(a); });
  return ops;
}

std::string describe(const FiniteDifferences::Change &change) {
  if (!std::isfinite(change.predicted))
    return "has a gradient that is not finite";
  return fmt::format("has a gradient that predicts a change in the loss of {:.3g}, where it is "
                     "{:.3g}",
                     change.predicted, change.measured);
}

/// Finds the op with a wrong gradient. Wherever an op reads a value that depends on one parameter,
/// a probe is added to that value: a new parameter of zeros. The probe's gradient is then the one
/// that the op passes back to the value, and can be checked like any other.
class Probes {
public:
  Probes(LoadedModel &model, ParameterOp parameter) {
    llvm::SetVector<Value> values;
    values.insert(parameter);
    for (size_t next = 0; next < values.size(); next++) {
      for (Operation *reader : readersOf(values[next])) {
        if (isa<func::ReturnOp>(reader))
          continue;
        uses[values[next]].emplace_back(reader, insert(values[next], reader));
        values.insert(reader->getResult(0));
      }
    }
    model.weights = Weights([widths = widths, others = model.weights](
                                const std::string &name, int64_t first, int64_t count) {
      return widths.contains(name) ? std::vector<float>(std::min(count, widths.at(name) - first))
                                   : others(name, first, count);
    });
  }

  /// Follows wrong gradients from `value` towards the loss, and names the op where they begin.
  [[nodiscard]] std::string findFault(Value value, FiniteDifferences &differences) const {
    for (const auto &[reader, probe] : uses.lookup(value)) {
      if (const FiniteDifferences::Change change = differences.along(probe); !change.agrees) {
        const std::string later = findFault(reader->getResult(0), differences);
        return later.empty() ? citeOp(reader) + " " + describe(change) : later;
      }
    }
    return "";
  }

private:
  std::string insert(Value value, Operation *reader) {
    std::string name = fmt::format("<probe {}>", widths.size());
    widths[name] = widthOf(value);
    ImplicitLocOpBuilder b(reader->getLoc(), reader);
    const Value zeros =
        ParameterOp::create(b, RankedTensorType::get({widthOf(value)}, b.getF32Type()), name,
                            APFloat(0.0), APFloat(0.0));
    const Value sum =
        MapOp::create(b, cast<RankedTensorType>(value.getType()), ValueRange{value, zeros},
                      [&](OpBuilder &inside, ValueRange x) -> Value {
                        return arith::AddFOp::create(inside, b.getLoc(), x[0], x[1]);
                      });
    value.replaceUsesWithIf(sum,
                            [&](OpOperand &use) { return reader->isAncestor(use.getOwner()); });
    return name;
  }

  std::map<std::string, int64_t> widths;
  DenseMap<Value, std::vector<std::pair<Operation *, std::string>>> uses;
};

} // namespace

Verdict checkGradients(const LoadedModel &model, const CompileOptions &options,
                       const Pairs &pairs) {
  LoadedModel plain = withoutDropout(model);
  const auto parameters = llvm::to_vector(findForward(*plain.module).getOps<ParameterOp>());
  if (parameters.empty())
    return {"the model has no parameters"};

  std::optional<FiniteDifferences> differences(std::in_place, plain, options, pairs);
  // Parameters are taken in the order of the backward pass, so the first to disagree is near the
  // cause.
  for (auto [done, parameter] : llvm::enumerate(llvm::reverse(parameters))) {
    if (options.progress)
      options.progress("stepping parameters", static_cast<int>(done),
                       static_cast<int>(parameters.size()));
    ParameterOp op = parameter;
    const std::string name = op.getName().str();
    const FiniteDifferences::Change change = differences->along(name);
    if (change.agrees)
      continue;
    const Probes probes(plain, op);
    const std::string fault = probes.findFault(op, differences.emplace(plain, options, pairs));
    return {fmt::format("the gradient by {} disagrees", name),
            fault.empty() ? citeOp(op) + " " + describe(change) : fault};
  }
  return {fmt::format("{} parameters agree", parameters.size())};
}

} // namespace heddle
