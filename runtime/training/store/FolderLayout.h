// A run leaves either a whole model or a LoRA adapter in its folder. These are the files in which
// the two differ.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace heddle {

struct FolderLayout {
  /// The trained tensors, and the model's options with its pair and its prompt.
  const char *weights, *config;
};

constexpr FolderLayout modelLayout{"model.safetensors", "config.json"};
/// transformers would take a folder with a config.json for a whole model.
constexpr FolderLayout adapterLayout{"adapter_model.safetensors", "heddle_config.json"};

constexpr const FolderLayout &layoutOf(bool isAdapter) {
  return isAdapter ? adapterLayout : modelLayout;
}

/// PEFT's description of an adapter.
constexpr const char *peftConfigName = "adapter_config.json";
/// A checksum for each tensor of the model that heddle trained an adapter on.
constexpr const char *baseChecksumsName = "heddle_base_checksums.json";

/// Throws Error if `folder` holds an adapter and the run is to train a whole model, or the reverse.
void checkSameLayout(const std::filesystem::path &folder, bool isAdapter);
/// Throws Error if the run in `folder` adapts other weights than those that a trainer with these
/// `files` has. No checkpoint could tell, as it holds nothing of an adapter's base.
void checkSameBase(const std::filesystem::path &folder,
                   const std::map<std::string, std::string> &files);

} // namespace heddle
