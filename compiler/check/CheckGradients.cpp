// Gradients against finite differences.
#include "compiler/check/Blame.h"
#include "compiler/check/Checks.h"
#include "compiler/check/Slopes.h"
#include "dialect/ops/Functions.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace heddle {
namespace {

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

std::string describe(const Slopes::Change &change) {
  if (!std::isfinite(change.predicted))
    return "has a gradient that is not finite";
  return fmt::format("has a gradient that predicts a change in the loss of {:.3g}, where it is "
                     "{:.3g}",
                     change.predicted, change.measured);
}

/// Adds a parameter of zeros to each use of each value that follows from one parameter. The
/// gradient by such a probe is the one that the user hands back to the value.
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
    model.weights = [widths = widths, others = model.weights](const std::string &name) {
      return widths.contains(name) ? std::vector<float>(widths.at(name)) : others(name);
    };
  }

  /// Follows wrong gradients from `value` towards the loss, and blames the op where they begin.
  [[nodiscard]] std::string findFault(Value value, Slopes &slopes) const {
    for (const auto &[reader, probe] : uses.lookup(value)) {
      if (const Slopes::Change change = slopes.along(probe); !change.agrees) {
        const std::string later = findFault(reader->getResult(0), slopes);
        return later.empty() ? blame(reader) + " " + describe(change) : later;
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

  std::optional<Slopes> slopes(std::in_place, plain, options, pairs);
  // As the backward pass goes, so that the first to disagree is near the cause.
  for (auto [done, parameter] : llvm::enumerate(llvm::reverse(parameters))) {
    if (options.progress)
      options.progress("stepping parameters", static_cast<int>(done),
                       static_cast<int>(parameters.size()));
    ParameterOp op = parameter;
    const std::string name = op.getName().str();
    const Slopes::Change change = slopes->along(name);
    if (change.agrees)
      continue;
    const Probes probes(plain, op);
    const std::string fault = probes.findFault(op, slopes.emplace(plain, options, pairs));
    return {fmt::format("the gradient by {} disagrees", name),
            fault.empty() ? blame(op) + " " + describe(change) : fault};
  }
  return {fmt::format("{} parameters agree", parameters.size())};
}

} // namespace heddle
