#include "frontend/load/Adapter.h"

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/hub/HubFolder.h"
#include "frontend/load/Parameters.h"
#include "runtime/training/data/Checksum.h"
#include "runtime/training/store/FolderLayout.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <span>

namespace heddle {
namespace {

using nlohmann::json;

/// Training changes nearly every element of a tensor, so a few runs of them tell two models apart,
/// at no cost however large the models are. Values are compared as floats, however they are stored.
uint32_t sampledChecksum(const Weights &weights, const std::string &name, int64_t size) {
  constexpr int64_t runs = 4, runLength = 256;
  uint32_t checksum = 0;
  for (int64_t run = 0; run < runs; run++)
    checksum = checksumOf(asBytes(weights(name, size * run / runs, runLength)), checksum);
  return checksum;
}

class AdaptedFolder : public ModelFolder {
public:
  AdaptedFolder(ModelFolder &adapter, ModelFolder &base)
      : ModelFolder(base.name()), adapter(adapter), base(base) {}

  std::optional<std::filesystem::path> find(const std::string &file) override {
    const auto [folder, name] = locate(file);
    return folder.find(name);
  }
  bool has(const std::string &file) override {
    const auto [folder, name] = locate(file);
    return folder.has(name);
  }
  void checkRoomFor(const std::vector<std::string> &files) override { base.checkRoomFor(files); }
  [[nodiscard]] Error lacks(std::string_view file) const override { return base.lacks(file); }

private:
  std::pair<ModelFolder &, std::string> locate(const std::string &file) {
    const std::string own = file == modelLayout.config ? adapterLayout.config : file;
    // The licence that counts is that of the weights, which the base's model card names.
    if (file != "README.md" && adapter.has(own))
      return {adapter, own};
    return {base, file};
  }

  ModelFolder &adapter, &base;
};

/// A tensor of the adapted model: a stored tensor, plus `scale * up * down` if it has factors.
struct AdaptedTensor {
  [[nodiscard]] const StoredTensor &stored() const { return source->tensors().at(sourceName); }

  /// Reads as `Checkpoint::read` does. Only the rows that are asked for are ever computed.
  [[nodiscard]] std::vector<float> read(const Checkpoint &adapter, int64_t first,
                                        int64_t count) const {
    std::vector<float> values = source->read(sourceName, first, count);
    if (rank == 0 || values.empty())
      return values;
    const int64_t width = stored().shape.back(), end = first + std::ssize(values);
    const int64_t firstRow = first / width, rows = llvm::divideCeilSigned(end, width) - firstRow;
    const std::vector<float> left = leftFactor(adapter, firstRow, rows);
    const std::vector<float> right = rightFactor(adapter);

    std::vector<float> change(width);
    for (int64_t row = 0; row < rows; row++) {
      std::ranges::fill(change, 0);
      for (int64_t k = 0; k < rank; k++)
        std::ranges::transform(
            change, std::span(right).subspan(k * width, width), change.begin(),
            [x = left[row * rank + k]](float sum, float y) { return sum + x * y; });
      const int64_t start = (firstRow + row) * width;
      for (int64_t i = std::max(start, first); i < std::min(start + width, end); i++)
        values[i - first] += scale * change[i - start];
    }
    return values;
  }

  /// Some rows of the update's first factor, as [rows][rank].
  [[nodiscard]] std::vector<float> leftFactor(const Checkpoint &adapter, int64_t firstRow,
                                              int64_t rows) const {
    if (!transposed)
      return adapter.read(up, firstRow * rank, rows * rank);
    std::vector<float> factor(rows * rank);
    for (int64_t k = 0; k < rank; k++) {
      const std::vector<float> column = adapter.read(down, k * stored().shape[0] + firstRow, rows);
      for (int64_t row = 0; row < rows; row++)
        factor[row * rank + k] = column[row];
    }
    return factor;
  }

  /// All of its second factor, as [rank][width].
  [[nodiscard]] std::vector<float> rightFactor(const Checkpoint &adapter) const {
    const int64_t width = stored().shape.back();
    std::vector<float> elements = adapter.read(transposed ? up : down, 0, rank * width);
    if (!transposed)
      return elements;
    std::vector<float> factor(elements.size());
    for (int64_t i = 0; i < std::ssize(elements); i++)
      factor[i % rank * width + i / rank] = elements[i];
    return factor;
  }

  const Checkpoint *source = nullptr;
  std::string sourceName;
  /// The adapter's tensors A, of [rank, inputs], and B, of [outputs, rank].
  std::string down = {}, up = {};
  int64_t rank = 0;
  float scale = 0;
  /// Whether the tensor is [inputs, outputs].
  bool transposed = false;
};

/// Works out which tensors of a base an adapter changes, and how.
class AdapterFitter {
public:
  AdapterFitter(const Checkpoint &adapter, const PeftConfig &config, const Checkpoint &base,
                mlir::ModuleOp module, std::string_view stale)
      : adapter(adapter), config(config), base(base), ties(ModelInfo::read(module).tied),
        ignored(ModelInfo::read(module).ignored) {
    for (const std::string &name : llvm::make_first_range(base.tensors()))
      tensors[name] = {&base, name};
    for (const std::vector<std::string> &group : ties)
      addTiedNames(group, stale);
    for (const std::string &name : llvm::make_first_range(tensors))
      unwrapped[withoutWrappers(name)] = name;
    // peft too goes by the layer. Its fan_in_fan_out is wrong where a model has both kinds.
    for (ParameterOp op : parametersOf(module))
      if (llvm::any_of(op->getUsers(), llvm::IsaPred<TransposeOp>))
        tensors[op.getName().str()].transposed = true;
    std::erase_if(tensors, [](const auto &entry) { return entry.second.source == nullptr; });
  }

  std::map<std::string, AdaptedTensor> fit() && {
    if (adapter.tensors().empty())
      throw Error("{} has no tensors", adapter.name());
    for (const auto &[name, stored] : adapter.tensors()) {
      if (!stored.isFloat())
        throw Error("{}: tensor '{}' holds {}, but weights must be F32, F16 or BF16",
                    adapter.name(), name, stored.dtype);
      const PeftTensor tensor = PeftTensor::parse(name);
      // A pattern such as q_proj also matches the layers of a vision tower, which is not built.
      if (llvm::any_of(ignored, [&](const std::string &scope) {
            return withoutWrappers(tensor.subject).starts_with(scope + ".");
          }))
        continue;
      tensor.kind == PeftTensor::Kind::Whole ? replace(tensor.subject, name)
                                             : addFactor(tensor, name);
    }
    for (const auto &[name, tensor] : tensors)
      if (tensor.down.empty() != tensor.up.empty())
        throw Error("{} has only one of the two factors for '{}'", adapter.name(), name);
    dropUnchangedTies();
    return std::move(tensors);
  }

private:
  /// A checkpoint stores a tied tensor once, but an adapter may change it under any of its names.
  void addTiedNames(const std::vector<std::string> &group, std::string_view stale) {
    const auto isStored = [&](const std::string &name) {
      return base.tensors().contains(name) && name != stale;
    };
    if (const auto supplier = llvm::find_if(group, isStored); supplier != group.end())
      for (const std::string &name : group)
        if (!isStored(name))
          tensors[name] = {&base, *supplier};
  }

  /// This saves `bindWeights` from comparing the largest tensors of the model with themselves.
  void dropUnchangedTies() {
    const auto isChanged = [&](const std::string &name) {
      return tensors.contains(name) &&
             (tensors.at(name).rank > 0 || tensors.at(name).source != &base);
    };
    for (const std::vector<std::string> &group : ties)
      if (llvm::none_of(group, isChanged))
        for (const std::string &name : group)
          if (!base.tensors().contains(name))
            tensors.erase(name);
  }

  /// The base's name for the first of `names` that it has. `user` is the adapter's tensor for it.
  std::string resolve(std::initializer_list<std::string> names, const std::string &user) const {
    for (const std::string &name : names) {
      if (tensors.contains(name))
        return name;
      if (const auto found = unwrapped.find(withoutWrappers(name)); found != unwrapped.end())
        return found->second;
    }
    throw Error("{} is an adapter of another model than {}, which has no place for its tensor '{}'",
                adapter.name(), base.name(), user);
  }

  void checkShape(const std::string &name, const std::vector<int64_t> &needed) const {
    if (const std::vector<int64_t> &shape = adapter.tensors().at(name).shape; shape != needed)
      throw Error(
          "{} is an adapter of another model than {}: its tensor '{}' has the shape {}, but "
          "would need {}",
          adapter.name(), base.name(), name, shape, needed);
  }

  void replace(const std::string &subject, const std::string &name) {
    const std::string target = resolve({subject}, name);
    checkShape(name, tensors.at(target).stored().shape);
    const auto assign = [&](AdaptedTensor &tensor) {
      tensor.source = &adapter;
      tensor.sourceName = name;
    };
    assign(tensors.at(target));
    // peft copies a module that it is told to save. Any other it loads in place, and so into all
    // that are tied to it.
    if (llvm::any_of(config.savedModules, [&](const std::string &saved) {
          return subject.find(saved + ".") != std::string::npos;
        }))
      return;
    for (const std::vector<std::string> &group : ties)
      if (llvm::is_contained(group, target))
        for (const std::string &other : group)
          if (tensors.at(other).source == &base)
            assign(tensors.at(other));
  }

  void addFactor(const PeftTensor &factor, const std::string &name) {
    using enum PeftTensor::Kind;
    const std::string &layer = factor.subject, target = resolve({layer + ".weight", layer}, name);
    AdaptedTensor &tensor = tensors.at(target);
    const std::vector<int64_t> &shape = tensor.stored().shape,
                               &own = adapter.tensors().at(name).shape;
    if (shape.size() != 2 || !tensor.stored().isFloat())
      throw Error("{} has a factor for '{}', which in {} is not a matrix of floats", adapter.name(),
                  target, base.name());
    const bool isDown = factor.kind == Down || factor.kind == EmbeddingDown;
    tensor.rank = config.rankOf(layer);
    if (tensor.rank < 1 || own.size() != 2 || own[isDown ? 0 : 1] != tensor.rank)
      throw Error("{}: tensor '{}' has the shape {}, but {} gives it the rank {}", adapter.name(),
                  name, own, peftConfigName, tensor.rank);

    tensor.transposed |= factor.kind == EmbeddingDown || factor.kind == EmbeddingUp;
    const int64_t inputs = shape[tensor.transposed ? 0 : 1];
    const int64_t outputs = shape[tensor.transposed ? 1 : 0];
    checkShape(name, isDown ? std::vector{tensor.rank, inputs} : std::vector{outputs, tensor.rank});
    (isDown ? tensor.down : tensor.up) = name;
    tensor.scale = static_cast<float>(config.scaleOf(layer));
  }

  const Checkpoint &adapter;
  const PeftConfig &config;
  const Checkpoint &base;
  std::vector<std::vector<std::string>> ties;
  std::vector<std::string> ignored;
  std::map<std::string, AdaptedTensor> tensors;
  /// The names of `tensors`, by what `withoutWrappers` leaves of them.
  std::map<std::string_view, std::string> unwrapped;
};

} // namespace

bool holdsAdapter(ModelFolder &folder, const std::function<void(std::string_view)> &note) {
  if (!folder.has(peftConfigName))
    return false;
  if (!Checkpoint::isIn(folder))
    return true;
  note(fmt::format("{} has a whole model, which is used without the adapter beside it",
                   folder.name()));
  return false;
}

std::string baseChecksums(mlir::ModuleOp module, const Weights &weights) {
  json checksums;
  for (ParameterOp op : parametersOf(module))
    checksums[op.getName().str()] =
        sampledChecksum(weights, op.getName().str(), llvm::product_of(shapeOf(op)));
  return checksums.dump(2) + "\n";
}

Adapter::Adapter(ModelFolder &folder, const std::function<void(std::string_view)> &note)
    : folder(folder), settings(PeftConfig::read(folder, note)) {
  if (constexpr auto files = Checkpoint::adapterFiles; !Checkpoint::isIn(folder, files))
    throw folder.lacks(fmt::format("{} or {}", files.safetensors, files.torch));
}

Adapter::Base Adapter::chooseBase(const std::string &given) const {
  const std::string &base = given.empty() ? settings.base : given;
  if (base.empty())
    throw Error("{} does not say which model it adapts; name that with --base", name());
  std::error_code absent;
  if (!std::filesystem::is_directory(base, absent) &&
      (std::filesystem::exists(base, absent) || !isHubId(base)))
    throw Error("the base of {} is '{}', which is neither a folder nor a Hub id; --base names "
                "another place for it",
                name(), base);
  return {base, base == settings.base && !settings.revision.empty() ? settings.revision : "main"};
}

std::unique_ptr<ModelFolder> Adapter::over(ModelFolder &base) const {
  return std::make_unique<AdaptedFolder>(folder, base);
}

void Adapter::checkBase(const Checkpoint &base) const {
  const auto path = folder.find(baseChecksumsName);
  if (!path)
    return;
  const Weights weights(std::bind_front(&Checkpoint::read, &base));
  const json checksums = readJsonObject(*path);
  for (const auto &entry : checksums.items()) {
    const auto stored = base.tensors().find(entry.key());
    const bool isThere = stored != base.tensors().end() && stored->second.isFloat();
    if (!isThere || entry.value() != sampledChecksum(weights, entry.key(),
                                                     llvm::product_of(stored->second.shape)))
      throw Error(
          "{} was trained on another model than {}, whose tensor '{}' {}; name its own with "
          "--base, or delete its {} to merge it all the same",
          name(), base.name(), entry.key(), isThere ? "has other values" : "is missing",
          baseChecksumsName);
  }
}

std::shared_ptr<Checkpoint> Adapter::mergeInto(std::shared_ptr<const Checkpoint> base,
                                               mlir::ModuleOp module,
                                               std::string_view stale) const {
  checkBase(*base);
  // They are fetched last, as the Hub's cache takes a folder that has its tensors to be complete.
  const auto tensors = std::make_shared<const Checkpoint>(folder, Checkpoint::adapterFiles);
  std::map<std::string, AdaptedTensor> adapted =
      AdapterFitter(*tensors, settings, *base, module, stale).fit();

  StoredTensors descriptions;
  std::string identity = base->identity() + tensors->identity();
  for (const auto &[name, tensor] : adapted) {
    descriptions[name] = tensor.stored();
    identity += fmt::format("{} {}\n", tensor.sourceName, tensor.scale);
  }
  const std::string label = fmt::format("{} with {}", base->name(), name());
  // The reader keeps the base alive, as `adapted` points into it.
  return std::make_shared<Checkpoint>(
      label, identity, std::move(descriptions),
      [base = std::move(base), factors = tensors,
       adapted = std::move(adapted)](const std::string &name, int64_t first, int64_t count) {
        return adapted.at(name).read(*factors, first, count);
      });
}

} // namespace heddle
