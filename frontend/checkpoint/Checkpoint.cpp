#include "frontend/checkpoint/Checkpoint.h"

#include "frontend/checkpoint/Config.h"

#include <nlohmann/json.hpp>

#include <sys/stat.h>

#include <cerrno>
#include <cstring>

namespace heddle {

namespace fs = std::filesystem;

Checkpoint::Checkpoint(ModelFolder &folder) : label(folder.name()) {
  if (auto whole = folder.find("model.safetensors"))
    add(*whole);
  else if (auto index = folder.find("model.safetensors.index.json"))
    addShards(folder, *index);
  else if (folder.has("pytorch_model.bin") || folder.has("pytorch_model.bin.index.json"))
    throw Error("{} has its weights only as pytorch_model.bin, but heddle reads safetensors; "
                "load the model in transformers and call save_pretrained to convert it",
                label);
  else
    throw folder.lacks("model.safetensors");
}

const Safetensors &Checkpoint::add(const fs::path &path) {
  identities += fileIdentity(path);
  const Safetensors &file = files.emplace_back(path);
  for (const auto &[name, tensor] : file.tensors())
    if (!byName.emplace(name, tensor).second)
      throw Error("{}: tensor '{}' is in another shard as well", path.string(), name);
  return file;
}

void Checkpoint::addShards(ModelFolder &folder, const fs::path &index) {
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

  for (const auto &[shard, names] : shards) {
    const Safetensors &file = add(folder.require(shard));
    for (const std::string &name : names)
      if (!file.tensors().contains(name))
        throw Error("{} puts tensor '{}' in {}, which lacks it", index.string(), name, shard);
  }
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
