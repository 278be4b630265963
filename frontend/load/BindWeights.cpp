#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/load/Parameters.h"
#include "frontend/load/Weights.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace heddle {
namespace {

using Names = std::vector<std::string>;

bool haveSameValues(const StoredTensor &a, const StoredTensor &b) {
  if (a.shape != b.shape)
    return false;
  if (a.dtype == b.dtype)
    return a.bytes == b.bytes;
  return a.isFloat() && b.isFloat() && a.toFloats() == b.toFloats();
}

/// For each tied name, the stored tensor that supplies it. `stale` comes last in its group.
std::map<std::string, std::string> resolveTies(const std::vector<Names> &groups,
                                               const Checkpoint &checkpoint,
                                               std::string_view stale) {
  const auto &tensors = checkpoint.tensors();
  std::map<std::string, std::string> suppliers;
  for (const Names &group : groups)
    for (const std::string &name : group) {
      auto supplier = std::ranges::find_if(group, [&](const std::string &other) {
        return tensors.contains(other) &&
               (other == name || name == stale || !tensors.contains(name) ||
                haveSameValues(tensors.at(name), tensors.at(other)));
      });
      if (supplier != group.end())
        suppliers[name] = *supplier;
    }
  return suppliers;
}

/// "tensor 'a'", or "3 tensors: 'a', 'b', 'c'" with only the first few spelled out.
std::string listTensors(const Names &names) {
  constexpr size_t most = 4;
  if (names.size() == 1)
    return fmt::format("tensor '{}'", names.front());
  return fmt::format("{} tensors: '{}'{}", names.size(),
                     fmt::join(llvm::ArrayRef(names).take_front(most), "', '"),
                     names.size() > most ? ", ..." : "");
}

/// Tied tensors that differ are used as they are stored, as in transformers, which saves FLAN's own
/// head under a config that ties it. A stale one is the exception.
void noteBrokenTies(const std::vector<Names> &groups,
                    const std::map<std::string, std::string> &suppliers,
                    const Checkpoint &checkpoint,
                    const std::function<void(std::string_view)> &note) {
  for (const Names &group : groups) {
    for (const std::string &name : group) {
      const auto stored = checkpoint.tensors().find(name);
      if (stored != checkpoint.tensors().end() &&
          !haveSameValues(stored->second, checkpoint.tensors().at(suppliers.at(name))))
        note(fmt::format("{}: the tensor '{}' differs from '{}', to which it is tied, and is left "
                         "unused; if it was trained apart, give --set tie_word_embeddings=false",
                         checkpoint.name(), name, suppliers.at(name)));
    }
    Names distinct;
    llvm::copy_if(group, std::back_inserter(distinct), [&](const std::string &name) {
      return suppliers.contains(name) && suppliers.at(name) == name;
    });
    if (distinct.size() > 1)
      note(fmt::format("{}: the tensors '{}' are tied, but their values differ; each is used as it "
                       "is stored",
                       checkpoint.name(), fmt::join(distinct, "' and '")));
  }
}

std::string declaration(ParameterOp op) {
  std::string line = sourceLine(op.getLoc());
  return line.empty() ? "" : fmt::format(" (declared at {})", line);
}

void checkPresent(const std::vector<ParameterOp> &parameters, const Checkpoint &checkpoint) {
  Names missing;
  std::string first;
  for (ParameterOp op : parameters) {
    std::string name = op.getName().str();
    if (checkpoint.tensors().contains(name) || llvm::is_contained(missing, name))
      continue;
    if (missing.empty())
      first = declaration(op);
    missing.push_back(name);
  }
  if (!missing.empty())
    throw Error("{} lacks {}{}", checkpoint.name(), listTensors(missing), first);
}

void checkType(ParameterOp op, const Checkpoint &checkpoint) {
  std::string name = op.getName().str();
  const StoredTensor &tensor = checkpoint.tensors().at(name);
  if (tensor.shape != shapeOf(op))
    throw Error("{}: tensor '{}' has the shape {}, but the model needs {}{}", checkpoint.name(),
                name, tensor.shape, shapeOf(op), declaration(op));
  if (!tensor.isFloat())
    throw Error("{}: tensor '{}' holds {}, but weights must be F32, F16 or BF16", checkpoint.name(),
                name, tensor.dtype);
}

/// An unused tensor usually means that the options describe a smaller model than was trained.
void checkAllUsed(const std::vector<ParameterOp> &parameters, const ModelInfo &info,
                  const Checkpoint &checkpoint) {
  std::set<std::string> expected(info.ignored.begin(), info.ignored.end());
  for (const Names &group : info.tied)
    expected.insert(group.begin(), group.end());
  for (ParameterOp op : parameters)
    expected.insert(op.getName().str());

  Names unused;
  for (const auto &[name, tensor] : checkpoint.tensors())
    if (!expected.contains(name))
      unused.push_back(name);
  if (!unused.empty())
    throw Error("{} holds weights that the model leaves unused, so its options may not fit: {}",
                checkpoint.name(), listTensors(unused));
}

} // namespace

Weights bindWeights(mlir::ModuleOp module, std::shared_ptr<const Checkpoint> checkpoint,
                    const std::function<void(std::string_view)> &note, std::string_view stale) {
  ModelInfo info = ModelInfo::read(module);
  std::vector<ParameterOp> parameters = parametersOf(module);

  auto suppliers = resolveTies(info.tied, *checkpoint, stale);
  for (ParameterOp op : parameters)
    if (auto supplier = suppliers.find(op.getName().str()); supplier != suppliers.end())
      op.setName(supplier->second);

  checkPresent(parameters, *checkpoint);
  for (ParameterOp op : parameters)
    checkType(op, *checkpoint);
  checkAllUsed(parameters, info, *checkpoint);
  noteBrokenTies(info.tied, suppliers, *checkpoint, note);
  mergeNamesakes(parameters);

  return [checkpoint = std::move(checkpoint)](const std::string &name) {
    std::vector<float> values = checkpoint->tensors().at(name).toFloats();
    auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    if (bad != values.end())
      throw Error("{}: tensor '{}' is not finite: element {} is {}", checkpoint->name(), name,
                  bad - values.begin(), *bad);
    return values;
  };
}

} // namespace heddle
