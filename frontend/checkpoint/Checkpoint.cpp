#include "frontend/checkpoint/Checkpoint.h"

#include "frontend/checkpoint/Config.h"

#include <nlohmann/json.hpp>

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ranges>

namespace heddle {

namespace fs = std::filesystem;

bool Checkpoint::isIn(ModelFolder &folder, FileNames files) {
  return std::ranges::any_of(std::array{files.safetensors, files.torch}, [&](auto name) {
    return folder.has(name) || folder.has(fmt::format("{}.index.json", name));
  });
}

Checkpoint::Checkpoint(ModelFolder &folder, FileNames files) : label(folder.name()) {
  for (const auto &[name, container] : {std::pair(files.safetensors, Container::Safetensors),
                                        std::pair(files.torch, Container::Torch)}) {
    if (auto whole = folder.find(name))
      add(*whole, container);
    else if (auto index = folder.find(fmt::format("{}.index.json", name)))
      addShards(folder, *index, container);
    else
      continue;
    return;
  }
  throw folder.lacks(fmt::format("{} or {}", files.safetensors, files.torch));
}

const StoredTensors &Checkpoint::open(const fs::path &path, Container container) {
  if (container == Container::Safetensors)
    return safetensors.emplace_back(path).tensors();
  const std::string_view bytes = mappings.emplace_back(path).bytes();
  try {
    const StoredTensors &tensors = torchFiles.emplace_back(bytes).tensors();
    for (const auto &[name, tensor] : tensors)
      if (std::less()(tensor.bytes.data(), bytes.data()) ||
          !std::less()(tensor.bytes.data(), bytes.data() + bytes.size()))
        copied.insert(name);
    return tensors;
  } catch (const Error &error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

const StoredTensors &Checkpoint::add(const fs::path &path, Container container) {
  identities += fileIdentity(path);
  const StoredTensors &tensors = open(path, container);
  for (const auto &[name, tensor] : tensors)
    if (!byName.emplace(name, tensor).second)
      throw Error("{}: tensor '{}' is in another shard as well", path.string(), name);
  return tensors;
}

void Checkpoint::addShards(ModelFolder &folder, const fs::path &index, Container container) {
  nlohmann::json weightMap = std::move(readJsonObject(index)["weight_map"]);
  if (!weightMap.is_object())
    throw Error("{} has no weight_map", index.string());

  std::map<std::string, std::vector<std::string>> shards;
  for (const auto &entry : weightMap.items()) {
    // The index may be a download, and must not lead out of its folder.
    std::string shard = entry.value().is_string() ? entry.value().get<std::string>() : "";
    if (shard.empty() || shard.starts_with('.') || shard.find('/') != std::string::npos)
      throw Error("{}: the shard of tensor '{}' must be the name of a file in the same folder",
                  index.string(), entry.key());
    shards[shard].push_back(entry.key());
  }

  const auto files = std::views::keys(shards);
  folder.checkRoomFor({files.begin(), files.end()});
  for (const auto &[shard, names] : shards) {
    const StoredTensors &tensors = add(folder.require(shard), container);
    for (const std::string &name : names)
      if (!tensors.contains(name))
        throw Error("{} puts tensor '{}' in {}, which lacks it", index.string(), name, shard);
  }
}

std::vector<float> Checkpoint::read(const std::string &name, int64_t first, int64_t count) const {
  if (reader)
    return reader(name, first, count);
  const StoredTensor &tensor = byName.at(name);
  const int64_t width = tensor.dtype == "F32" ? 4 : 2;
  count = std::min(count, std::ssize(tensor.bytes) / width - first);
  const std::string_view bytes = tensor.bytes.substr(first * width, count * width);
  std::vector<float> values = StoredTensor{tensor.dtype, {count}, bytes}.toFloats();

  if (!copied.contains(name)) {
    // A fault maps the pages around it too, and so brings back some that an earlier read let go.
    constexpr int64_t neighbourhood = 2 << 20;
    const char *start = bytes.data() - std::min(neighbourhood, first * width);
    start -= reinterpret_cast<uintptr_t>(start) % getpagesize();
    madvise(const_cast<char *>(start), bytes.data() + bytes.size() - start, MADV_DONTNEED);
  }
  return values;
}

std::string fileIdentity(const fs::path &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  // Unlike the time of modification, the time of change cannot be set back by `cp -p`.
  return fmt::format("{} {} {} {}.{}\n", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

} // namespace heddle
