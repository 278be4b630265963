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
  /// Has sentences tagged for a pair such as "en-de", or if that is empty for the one that it was
  /// saved for. Returns the pair in two-letter codes where there are any, or nothing if it is not
  /// known. Throws Error, which calls the model `model`.
  std::string choosePair(const std::string &pair, std::string_view model);

  /// Throws Error if it has other control tokens than the model of `config` was trained with.
  void checkControls(const nlohmann::json &config) const;
  /// A program's `tokenizer`, for a model with so many tokens on each side; 0 if it has no source.
  /// Throws Error if it does not fit.
  std::string pack(int64_t sourceRows, int64_t targetRows, int64_t endToken) const;

  /// The source's and then the target's, or one for both.
  std::vector<TokenList> sides;
  Languages languages = {};
  /// As in `runtime::TokenizerTables`.
  runtime::Sequence sourceOpening = {}, sourceClosing = {}, targetOpening = {};
  /// All that follows a source, if its files say so. Otherwise that is the model's end token and
  /// `sourceClosing`.
  std::optional<runtime::Sequence> statedClosing = {};
  /// This takes the place of all those in a model without a source.
  TokenFrame promptFrame = {};
};

/// The contents, by name, of all files in `folder` that heddle or transformers reads a tokenizer
/// from. Some are not text.
std::map<std::string, std::string> tokenizerFiles(ModelFolder &folder);

} // namespace heddle
