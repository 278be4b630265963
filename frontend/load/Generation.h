// The settings that transformers' `generate` takes from a model folder.
#pragma once

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/ModelFolder.h"

#include <string>
#include <vector>

namespace heddle {

struct GenerationConfig {
  Generation rules;
  /// The file that was read.
  std::string file;
  /// The keys that change transformers' results, but that heddle does not follow.
  std::vector<std::string> unsupported;
};

/// Reads generation_config.json if the folder has one, and else config.json; like transformers, it
/// does not merge them. Throws Error for a setting that does not fit `model`.
GenerationConfig readGeneration(ModelFolder &folder, const ModelInfo &model);

} // namespace heddle
