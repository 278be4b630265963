// The settings that transformers' `generate` takes from a model folder.
#pragma once

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/ModelFolder.h"
#include "runtime/support/Task.h"

#include <string>
#include <vector>

namespace heddle {

struct GenerationConfig {
  heddle_generation rules = runtime::noRules;
  /// Sequences of tokens, each followed by -1.
  runtime::Sequence banned = {};
  /// The file that was read.
  std::string file = {};
  /// The keys that change transformers' results, but that heddle does not follow.
  std::vector<std::string> unsupported = {};
};

/// Reads generation_config.json if the folder has one, and else config.json; like transformers, it
/// does not merge them. Throws Error for a setting that does not fit `model`.
GenerationConfig readGeneration(ModelFolder &folder, const ModelInfo &model,
                                const runtime::Sequence &stopTokens);

/// Adapts a folder's settings to a model that is prompted for `task`.
void suitToPrompt(GenerationConfig &config, const runtime::Task &task);

} // namespace heddle
