#include "frontend/tuning/AddAdapter.h"

#include "dialect/ir/Frozen.h"
#include "dialect/ir/LowRankUpdate.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "frontend/load/Adapter.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/Parameters.h"
#include "runtime/training/store/FolderLayout.h"

#include <llvm/ADT/SetVector.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace heddle {
namespace {

/// An update is scaled by alpha / rank. With one alpha for all ranks, one learning rate suits them.
constexpr double loraAlpha = 32;

/// A step of Adam changes each element of A by about the rate, and so its outputs in proportion to
/// the number of its inputs. The rate therefore falls with the model's width.
double loraRateFor(int64_t width) { return std::min(0.5 / static_cast<double>(width), 1e-3); }

/// A matrix that gets an update, and the products that read it.
struct AdapterTarget {
  ParameterOp weight;
  llvm::SmallVector<LinearOp> products = {};
  /// Whether it is stored as [inputs, outputs].
  bool transposed = false;

  [[nodiscard]] int64_t inputs() const { return shapeOf(weight)[transposed ? 0 : 1]; }
  [[nodiscard]] int64_t outputs() const { return shapeOf(weight)[transposed ? 1 : 0]; }
};

/// The ops from which the logits follow without passing through a further product.
llvm::SetVector<mlir::Operation *> outputLayerOf(mlir::func::FuncOp forward) {
  llvm::SetVector<mlir::Operation *> ops;
  ops.insert(forward.front().getTerminator());
  for (size_t next = 0; next < ops.size(); next++)
    if (!mlir::isa<LinearOp>(ops[next]))
      for (const mlir::Value input : ops[next]->getOperands())
        if (mlir::Operation *producer = input.getDefiningOp())
          ops.insert(producer);
  return ops;
}

/// Merging changes a matrix for all that read it. So it can have an update only if they are all
/// products that can be given one, and all read it the same way round.
std::optional<AdapterTarget> asTarget(ParameterOp weight,
                                      const llvm::SetVector<mlir::Operation *> &outputLayer) {
  if (shapeOf(weight).size() != 2 || weight->use_empty())
    return std::nullopt;
  AdapterTarget target{.weight = weight,
                       .transposed = llvm::all_of(weight->getUsers(), llvm::IsaPred<TransposeOp>)};
  llvm::SmallVector<mlir::Operation *> readers(weight->getUsers());
  if (target.transposed) {
    readers.clear();
    for (mlir::Operation *transpose : weight->getUsers())
      llvm::append_range(readers, transpose->getUsers());
  }
  for (mlir::Operation *reader : readers) {
    auto product = mlir::dyn_cast<LinearOp>(reader);
    if (!product || !isActivation(product.getType()) || outputLayer.contains(product))
      return std::nullopt;
    target.products.push_back(product);
  }
  return target;
}

std::vector<AdapterTarget> findTargets(mlir::ModuleOp module) {
  const auto outputLayer = outputLayerOf(findForward(module));
  const std::vector<std::vector<std::string>> ties = ModelInfo::read(module).tied;
  std::vector<AdapterTarget> targets;
  for (ParameterOp op : parametersOf(module)) {
    // An adapter names one layer, and peft would not apply it to those that are tied to that.
    const bool isTied = llvm::any_of(ties, [&](const std::vector<std::string> &group) {
      return llvm::is_contained(group, op.getName());
    });
    if (isTied || frozenParameters(module).contains(op.getName()))
      continue;
    if (const std::optional<AdapterTarget> target = asTarget(op, outputLayer))
      targets.push_back(*target);
  }
  return targets;
}

void freezeAll(mlir::ModuleOp module) {
  mlir::NamedAttrList frozen;
  for (ParameterOp op : parametersOf(module))
    frozen.set(op.getName(), mlir::TypeAttr::get(op.getType()));
  module->setAttr(frozenName, frozen.getDictionary(module.getContext()));
}

/// Declares the factors of `target` at `b`, and marks its products. They start as peft's do: B is
/// zero, so that the model is at first unchanged, and A has the variance of a new linear layer.
void declareFactors(mlir::OpBuilder &b, AdapterTarget &target, const PeftConfig &config,
                    const std::string &layer) {
  const auto declare = [&](PeftTensor::Kind kind, int64_t rows, int64_t columns, double deviation) {
    auto factor = ParameterOp::create(
        b, target.weight.getLoc(), mlir::RankedTensorType::get({rows, columns}, b.getF32Type()),
        PeftTensor{kind, layer}.name(), llvm::APFloat(0.0), llvm::APFloat(deviation));
    return factor.getNameAttr();
  };
  const LowRankUpdate update{.down =
                                 declare(PeftTensor::Kind::Down, config.rank, target.inputs(),
                                         1 / std::sqrt(3 * static_cast<double>(target.inputs()))),
                             .up = declare(PeftTensor::Kind::Up, target.outputs(), config.rank, 0),
                             .scale = b.getF32FloatAttr(static_cast<float>(config.scaleOf(layer)))};
  for (const LinearOp product : target.products)
    update.mark(product);
}

/// Draws the parameters that are not frozen, and leaves the others to `base`.
Weights withNewFactors(mlir::ModuleOp module, Weights base) {
  const mlir::OwningOpRef<mlir::ModuleOp> factors = mlir::ModuleOp::create(module.getLoc());
  std::set<std::string> names;
  for (ParameterOp op : parametersOf(module)) {
    if (!frozenParameters(module).contains(op.getName())) {
      factors.get().push_back(op.clone());
      names.insert(op.getName().str());
    }
  }
  return Weights([base = std::move(base), drawn = seedWeights(*factors, /*seed=*/1),
                  names = std::move(names)](const std::string &name, int64_t first, int64_t count) {
    return (names.contains(name) ? drawn : base)(name, first, count);
  });
}

/// A folder goes by its whole path, so that the adapter finds it from any working directory.
std::string baseNameOf(const Provenance &provenance) {
  if (!provenance.revision.empty())
    return provenance.model;
  return std::filesystem::canonical(provenance.weights.empty() ? provenance.model
                                                               : provenance.weights);
}

} // namespace

std::string addAdapter(LoadedModel &model, int64_t rank) {
  if (!model.provenance.adapter.empty())
    throw Error("--lora needs a whole model, but {} is an adapter; to go on with its run, repeat "
                "the command that began it",
                model.provenance.adapter);
  const mlir::ModuleOp module = *model.module;
  std::vector<AdapterTarget> targets = findTargets(module);
  if (targets.empty())
    throw Error("--lora finds no matrix to adapt: it needs a product with a parameter that is not "
                "frozen, tied, an embedding or the output layer");
  model.folder[baseChecksumsName] = baseChecksums(module, model.weights);
  freezeAll(module);

  const std::string modelType =
      nlohmann::json::parse(model.folder.at(modelLayout.config)).at("model_type");
  PeftConfig config{.base = baseNameOf(model.provenance),
                    .revision = model.provenance.revision,
                    .rank = rank,
                    .alpha = loraAlpha,
                    .hasSource = ModelInfo::read(module).sourceVocabulary > 0,
                    .transposed = targets.front().transposed};
  auto b = mlir::OpBuilder::atBlockBegin(&findForward(module).front());
  int64_t size = 0, width = std::numeric_limits<int64_t>::max();
  for (AdapterTarget &target : targets) {
    config.targetModules.push_back(moduleOf(target.weight.getName(), modelType));
    declareFactors(b, target, config, config.targetModules.back());
    size += rank * (target.inputs() + target.outputs());
    width = std::min(width, target.inputs());
  }
  model.weights = withNewFactors(module, std::move(model.weights));

  model.folder[peftConfigName] = config.write();
  model.folder[adapterLayout.config] = model.folder.extract(modelLayout.config).mapped();
  model.origin.isAdapter = true;
  model.origin.learningRate = loraRateFor(width);
  return fmt::format("learning an adapter of rank {} for {} matrices, with {} weights", rank,
                     targets.size(), size);
}

} // namespace heddle
