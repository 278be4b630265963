#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "runtime/formats/Safetensors.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle {

/// The tensors of a model folder, whether in one file or in shards.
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
  const Safetensors &add(const std::filesystem::path &path);
  void addShards(ModelFolder &folder, const std::filesystem::path &index);

  std::string label, identities;
  std::vector<Safetensors> files;
  std::map<std::string, StoredTensor> byName;
};

/// Tells one state of a file from every other, without the time it takes to read it.
std::string fileIdentity(const std::filesystem::path &path);

} // namespace heddle
