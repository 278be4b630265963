// A tensor is a view of a storage, which the pickle only names:
//
//   _rebuild_tensor_v2(persistent ("storage", type, key, ...), offset, shape, strides, ...)
//
// The zip layout has FOLDER/data.pkl, and FOLDER/data/KEY for each storage. The older one has five
// pickles, of which the fourth is the tensors and the fifth lists the keys, and then the storages.
#include "frontend/checkpoint/TorchFile.h"

#include "frontend/checkpoint/Pickle.h"
#include "frontend/checkpoint/Zip.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace heddle {
namespace {

using Pickled = Pickle::Value;

struct StorageType {
  std::string_view global, dtype;
  int64_t bytes;
};

constexpr StorageType storageTypes[] = {
    {"torch.FloatStorage", "F32", 4},     {"torch.HalfStorage", "F16", 2},
    {"torch.BFloat16Storage", "BF16", 2}, {"torch.DoubleStorage", "F64", 8},
    {"torch.LongStorage", "I64", 8},      {"torch.IntStorage", "I32", 4},
    {"torch.ByteStorage", "U8", 1},       {"torch.BoolStorage", "BOOL", 1}};
constexpr std::string_view orderedDict = "collections.OrderedDict",
                           rebuildTensor = "torch._utils._rebuild_tensor_v2",
                           rebuildParameter = "torch._utils._rebuild_parameter";

const StorageType *storageTypeNamed(std::string_view global) {
  const auto *found = std::ranges::find(storageTypes, global, &StorageType::global);
  return found == std::end(storageTypes) ? nullptr : found;
}

bool describesTensors(std::string_view global) {
  return global == orderedDict || global == rebuildTensor || global == rebuildParameter ||
         storageTypeNamed(global);
}

bool calls(const Pickled &value, std::string_view global) {
  return value.kind == Pickled::Call && value.items[0]->kind == Pickled::Global &&
         value.items[0]->text == global;
}

/// A tensor as the pickle describes it. All numbers count elements.
struct TensorView {
  /// Throws Error unless `value` is one.
  TensorView(std::string_view name, const Pickled &value) : name(name) {
    const Pickled &call = calls(value, rebuildParameter) ? item(*value.items[1], 0) : value;
    if (!calls(call, rebuildTensor))
      throw Error("its entry {:?} is not a tensor; a checkpoint must be a model's state_dict alone",
                  name);
    const Pickled &arguments = *call.items[1];
    const Pickled &storage = item(item(arguments, 0), 0);
    type = storageTypeNamed(item(storage, 1).text);
    key = item(storage, 2).text;
    offset = size(item(arguments, 1));
    shape = sizes(item(arguments, 2));
    strides = sizes(item(arguments, 3));
    require(type && shape.size() == strides.size());
  }

  void require(bool holds) const {
    if (!holds)
      throw Error("it is corrupt: tensor {:?} is malformed", name);
  }
  const Pickled &item(const Pickled &list, size_t index) const {
    require(index < list.items.size());
    return *list.items[index];
  }
  int64_t size(const Pickled &value) const {
    require(value.kind == Pickled::Integer && value.integer >= 0);
    return value.integer;
  }
  std::vector<int64_t> sizes(const Pickled &list) const {
    constexpr size_t highestRank = 16;
    require(list.kind == Pickled::List && list.items.size() <= highestRank);
    std::vector<int64_t> all(list.items.size());
    std::ranges::transform(list.items, all.begin(), [&](auto *value) { return size(*value); });
    return all;
  }

  /// How many elements it has. Throws Error unless all are within a storage of `available`.
  int64_t countWithin(int64_t available) const {
    if (std::ranges::count(shape, 0) > 0)
      return 0;
    int64_t count = 1, last = offset;
    bool overflows = false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t reach = 0;
      overflows |= __builtin_mul_overflow(count, shape[axis], &count) ||
                   __builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) ||
                   __builtin_add_overflow(last, reach, &last);
    }
    if (overflows || last >= available)
      throw Error("tensor {:?} of the shape {} reaches beyond its storage of {} elements", name,
                  shape, available);
    return count;
  }

  /// Where its element number `index`, in row-major order, is in the storage.
  int64_t locate(int64_t index) const {
    int64_t place = offset;
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
      place += index % shape[axis] * strides[axis];
    return place;
  }

  bool isRowMajor() const {
    int64_t expected = 1;
    for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis])
      if (shape[axis] != 1 && strides[axis] != expected)
        return false;
    return true;
  }

  std::string name, key;
  const StorageType *type;
  int64_t offset;
  std::vector<int64_t> shape, strides;
};

std::vector<TensorView> takeViews(Bytes &bytes) {
  const Pickle pickle(bytes, describesTensors);
  const Pickled &state = pickle.root();
  if (state.kind != Pickled::Dictionary && !calls(state, orderedDict))
    throw Error("it holds no dictionary of tensors");
  std::vector<TensorView> views;
  constexpr size_t longestName = 1000;
  for (size_t i = 0; i < state.entries.size(); i += 2) {
    const Pickled &name = *state.entries[i];
    if (name.kind != Pickled::Text || name.text.size() > longestName)
      throw Error("its entry {} has no name that a tensor could have", i / 2);
    views.emplace_back(name.text, *state.entries[i + 1]);
  }
  return views;
}

struct TorchContents {
  std::vector<TensorView> views;
  std::map<std::string, std::string_view> storages = {};
};

TorchContents readZipLayout(std::string_view bytes) {
  const auto entries = storedZipEntries(bytes);
  const auto main = std::ranges::find_if(
      entries, [](const auto &entry) { return entry.first.ends_with("/data.pkl"); });
  if (main == entries.end())
    throw Error("it is a zip archive without a data.pkl, so torch.save did not write it");
  const std::string folder(main->first.substr(0, main->first.rfind('/') + 1));
  if (auto order = entries.find(folder + "byteorder");
      order != entries.end() && order->second != "little")
    throw Error("its numbers are not little-endian");

  Bytes pickle(main->second);
  TorchContents contents{takeViews(pickle)};
  for (const TensorView &view : contents.views)
    if (auto storage = entries.find(folder + "data/" + view.key); storage != entries.end())
      contents.storages[view.key] = storage->second;
  return contents;
}

TorchContents readOlderLayout(std::string_view file) {
  Bytes bytes(file);
  const Pickle signature(bytes, describesTensors), version(bytes, describesTensors),
      system(bytes, describesTensors);
  if (version.root().integer != 1001)
    throw Error("it is not a file that torch.save wrote");
  TorchContents contents{takeViews(bytes)};
  std::map<std::string, int64_t> elementBytes;
  for (const TensorView &view : contents.views)
    elementBytes[view.key] = view.type->bytes;

  const Pickle keys(bytes, describesTensors);
  for (const Pickled *key : keys.root().items) {
    if (!elementBytes.contains(key->text))
      throw Error("it is corrupt: it lists a storage that no tensor uses");
    const uint64_t elements = std::min<uint64_t>(bytes.number<uint64_t>(), INT64_MAX / 8);
    contents.storages[key->text] = bytes.take(elements * elementBytes[key->text]);
  }
  return contents;
}

} // namespace

TorchFile::TorchFile(std::string_view bytes) {
  if (!bytes.starts_with("PK\3\4") && !bytes.starts_with('\x80'))
    throw Error("it is neither a zip archive nor a pickle, so torch.save did not write it");
  const auto [views, storages] = bytes[0] == 'P' ? readZipLayout(bytes) : readOlderLayout(bytes);

  // Views may repeat elements without end. This allows for a few tied ones.
  int64_t roomForCopies = 4 * std::ssize(bytes);
  for (const TensorView &view : views) {
    if (!storages.contains(view.key))
      throw Error("it lacks the storage of tensor {:?}", view.name);
    const std::string_view storage = storages.at(view.key);
    const int64_t width = view.type->bytes, count = view.countWithin(std::ssize(storage) / width);

    StoredTensor &tensor = byName[view.name] = {std::string(view.type->dtype), view.shape, {}};
    if (count == 0)
      continue;
    if (view.isRowMajor()) {
      tensor.bytes = storage.substr(view.offset * width, count * width);
      continue;
    }
    if (count > roomForCopies / width)
      throw Error("tensor {:?} of the shape {} is far larger than its file", view.name, view.shape);
    roomForCopies -= count * width;
    std::string &copy = copies.emplace_back();
    for (int64_t index = 0; index < count; ++index)
      copy += storage.substr(view.locate(index) * width, width);
    tensor.bytes = copy;
  }
}

} // namespace heddle
