#pragma once

#include "dialect/ir/ModelInfo.h"
#include "frontend/families/Families.h"
#include "frontend/load/LoadModel.h"
#include "frontend/tokenizers/FolderTokenizer.h"

#include <nlohmann/json_fwd.hpp>

namespace heddle {

/// What is known of a model by the time that its task is chosen.
struct TaskSubject {
  /// What messages call it.
  std::string name;
  ModelInfo info = {};
  Reads reads = Reads::Sentences;
  /// Null if its weights are drawn from a seed.
  ModelFolder *folder = nullptr;
  /// Null if its folder has none.
  FolderTokenizer *tokenizer = nullptr;
};

/// Chooses what the model reads, its language pairs and their frames, and its stop tokens. If the
/// model is to be trained, `config` comes to record those choices. Throws Error.
///
/// If the model is prompted, `config` gets the default pair's prompt. The token that ends a chat
/// frame's turn becomes its `eos_token_id`, and all of the frame's tokens become control tokens.
///
/// Most search settings and the missing letters are left for later, as they need more files.
runtime::Task chooseTask(const TaskSubject &subject, nlohmann::json &config,
                         const LoadOptions &options);

} // namespace heddle
