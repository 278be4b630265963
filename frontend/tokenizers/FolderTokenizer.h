// The tokenizer of a model folder. Its files tell its kind, whatever the model's family.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/tokenizers/Languages.h"
#include "frontend/tokenizers/TokenList.h"

namespace heddle {

struct FolderTokenizer {
  /// Nothing if the folder has none. Throws Error if it is incomplete, corrupt or of a kind that
  /// heddle does not know.
  static std::optional<FolderTokenizer> read(ModelFolder &folder);
  /// The error for a folder that has none.
  static Error absent(const ModelFolder &folder);

  /// Whether it, and not a prefix, is what knows of language pairs.
  bool knowsLanguages() const { return !languages.tags.empty() || sides.size() == 2; }
  /// What goes around a text. If it `isTagged`, the frame has places for the tags of a pair.
  runtime::Frame frame(bool hasSource, runtime::Token endToken, bool isTagged) const;

  /// Throws Error if it has other control tokens than the model of `config` was trained with.
  void checkControls(const nlohmann::json &config) const;
  /// A program's `tokenizer`, for a model with so many tokens on each side; 0 if it has no source.
  /// Throws Error if it does not fit, or if the tags of `task` do not.
  std::string pack(int64_t sourceRows, int64_t targetRows, runtime::Token endToken,
                   const runtime::Task &task = {}) const;

  /// The source's and then the target's, or one for both.
  std::vector<TokenList> sides;
  Languages languages = {};
  /// What goes before each source and each target, unless a tag takes its place.
  runtime::Sequence opening = {};
  /// What follows a source, if its files say so. Otherwise that is the model's end token.
  std::optional<runtime::Sequence> statedClosing = {};
  /// This takes the place of those two in a model without a source.
  TokenFrame promptFrame = {};
};

/// The contents, by name, of all files in `folder` that heddle or transformers reads a tokenizer
/// from. Some are not text.
std::map<std::string, std::string> tokenizerFiles(ModelFolder &folder);

} // namespace heddle
