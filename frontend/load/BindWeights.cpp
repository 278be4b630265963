#include "frontend/load/BindWeights.h"

#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/load/Parameters.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace heddle {
namespace {

using Names = std::vector<std::string>;

bool haveSameValues(const Checkpoint &checkpoint, const std::string &one,
                    const std::string &other) {
  const StoredTensor &a = checkpoint.tensors().at(one), &b = checkpoint.tensors().at(other);
  if (one == other)
    return true;
  if (a.shape != b.shape)
    return false;
  if (!a.isFloat() || !b.isFloat())
    return a.dtype == b.dtype && a.bytes == b.bytes;
  // Tied tensors are the largest of a model, so they are compared a block at a time.
  constexpr int64_t block = 1 << 18;
  for (int64_t first = 0; first < mlir::ShapedType::getNumElements(a.shape); first += block)
    if (checkpoint.read(one, first, block) != checkpoint.read(other, first, block))
      return false;
  return true;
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
                haveSameValues(checkpoint, name, other));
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
                    const Checkpoint &checkpoint, std::string_view stale,
                    const std::function<void(std::string_view)> &note) {
  for (const Names &group : groups) {
    for (const std::string &name : group) {
      if (name == stale && checkpoint.tensors().contains(name) &&
          !haveSameValues(checkpoint, name, suppliers.at(name)))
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
    if (!expected.contains(name) && llvm::none_of(info.ignored, [&](const std::string &scope) {
          return name.starts_with(scope + ".");
        }))
      unused.push_back(name);
  if (!unused.empty())
    throw Error("{} holds weights that the model leaves unused, so its options may not fit: {}",
                checkpoint.name(), listTensors(unused));
}

/// SplitMix64 and the Box-Muller transform. std::normal_distribution differs between libraries.
class NormalStream {
public:
  NormalStream(uint64_t seed, std::string_view name) : state(seed) {
    for (unsigned char c : name)
      state = nextBits() ^ c;
  }

  /// Passes over `count` numbers at once: each takes two steps, and a step only adds to the state.
  void skip(int64_t count) { state += 2 * increment * static_cast<uint64_t>(count); }

  double next() {
    double radius = std::sqrt(-2 * std::log(nextUniform()));
    return radius * std::cos(2 * std::numbers::pi * nextUniform());
  }

private:
  static constexpr uint64_t increment = 0x9e3779b97f4a7c15;

  uint64_t nextBits() {
    uint64_t z = state += increment;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  /// In (0, 1].
  double nextUniform() { return static_cast<double>((nextBits() >> 11) + 1) * 0x1p-53; }

  uint64_t state;
};

struct Distribution {
  int64_t size;
  double mean, deviation;
};

/// Gives the parameters in `group` the name of the first of them.
void mergeTied(const std::vector<std::string> &group, const std::vector<ParameterOp> &parameters) {
  ParameterOp first;
  for (ParameterOp op : parameters) {
    if (!llvm::is_contained(group, op.getName()))
      continue;
    if (!first)
      first = op;
    if (shapeOf(op) != shapeOf(first))
      throw Error("the parameters '{}' and '{}' are tied, but have the shapes {} and {}",
                  first.getName().str(), op.getName().str(), shapeOf(first), shapeOf(op));
    op.setName(first.getName());
  }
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
  noteBrokenTies(info.tied, suppliers, *checkpoint, stale, note);
  mergeNamesakes(parameters);

  return Weights(
      [checkpoint = std::move(checkpoint)](const std::string &name, int64_t first, int64_t count) {
        std::vector<float> values = checkpoint->read(name, first, count);
        auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
        if (bad != values.end())
          throw Error("{}: tensor '{}' is not finite: element {} is {}", checkpoint->name(), name,
                      first + (bad - values.begin()), *bad);
        return values;
      });
}

Weights seedWeights(mlir::ModuleOp module, uint64_t seed) {
  std::vector<ParameterOp> parameters = parametersOf(module);
  for (const std::vector<std::string> &group : ModelInfo::read(module).tied)
    mergeTied(group, parameters);
  mergeNamesakes(parameters);

  std::map<std::string, Distribution> distributions;
  for (ParameterOp op : parametersOf(module))
    distributions.try_emplace(op.getName().str(),
                              Distribution{mlir::ShapedType::getNumElements(shapeOf(op)),
                                           op.getMean().convertToDouble(),
                                           op.getDeviation().convertToDouble()});

  return Weights([seed, distributions = std::move(distributions)](const std::string &name,
                                                                  int64_t first, int64_t count) {
    auto [size, mean, deviation] = distributions.at(name);
    NormalStream normal(seed, name);
    normal.skip(first);
    std::vector<float> values(std::min(count, size - first));
    for (float &value : values)
      value = static_cast<float>(mean + deviation * normal.next());
    return values;
  });
}

} // namespace heddle
