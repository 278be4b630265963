#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/checkpoint/TorchFile.h"

#include <filesystem>
#include <list>
#include <map>
#include <string>
#include <vector>

namespace heddle {

/// The tensors of a model folder, as safetensors or as PyTorch saves them, in one file or in
/// shards.
class Checkpoint {
public:
  /// Throws Error if there are none, or if the shards disagree with their index.
  explicit Checkpoint(ModelFolder &folder);

  /// What the user calls it.
  const std::string &name() const { return label; }
  const std::map<std::string, StoredTensor> &tensors() const { return byName; }
  /// Changes whenever one of its files does.
  const std::string &identity() const { return identities; }

private:
  enum class Container : std::uint8_t { Safetensors, Torch };

  const StoredTensors &open(const std::filesystem::path &path, Container container);
  const StoredTensors &add(const std::filesystem::path &path, Container container);
  void addShards(ModelFolder &folder, const std::filesystem::path &index, Container container);

  std::string label, identities;
  std::vector<Safetensors> safetensors;
  std::vector<MappedFile> mappings;
  std::list<TorchFile> torchFiles;
  std::map<std::string, StoredTensor> byName;
};

/// Tells one state of a file from every other, without the time it takes to read it.
std::string fileIdentity(const std::filesystem::path &path);

} // namespace heddle
