#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/checkpoint/TorchFile.h"

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle {

/// The tensors of a model folder, as safetensors or as PyTorch saves them, in one file or in
/// shards.
class Checkpoint {
public:
  /// What the file is called in each format.
  struct FileNames {
    const char *safetensors, *torch;
  };
  static constexpr FileNames modelFiles{"model.safetensors", "pytorch_model.bin"},
      adapterFiles{"adapter_model.safetensors", "adapter_model.bin"};

  /// Whether `folder` has such tensors, which this does not fetch.
  static bool isIn(ModelFolder &folder, FileNames files = modelFiles);

  /// Throws Error if there are none, or if the shards disagree with their index.
  explicit Checkpoint(ModelFolder &folder, FileNames files = modelFiles);

  using Reader = std::function<std::vector<float>(const std::string &, int64_t, int64_t)>;
  /// Tensors with the types and shapes of `tensors`, for which `reader` does the work of `read`.
  Checkpoint(std::string name, std::string identity, StoredTensors tensors, Reader reader)
      : label(std::move(name)), identities(std::move(identity)), byName(std::move(tensors)),
        reader(std::move(reader)) {}

  /// What the user calls it.
  const std::string &name() const { return label; }
  const std::map<std::string, StoredTensor> &tensors() const { return byName; }
  /// Changes whenever one of its files does.
  const std::string &identity() const { return identities; }

  /// `count` elements of a tensor of floats from `first` on, or as many as it has from there. The
  /// file's pages do not stay in this process's memory. Several threads may read at once.
  std::vector<float> read(const std::string &name, int64_t first, int64_t count) const;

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
  /// The tensors whose bytes are a reordered copy, and not a part of a mapped file.
  std::set<std::string> copied;
  Reader reader;
};

/// Tells one state of a file from every other, without the time it takes to read it.
std::string fileIdentity(const std::filesystem::path &path);

} // namespace heddle
