#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/hub/Download.h"
#include "frontend/load/LoadedModel.h"
#include "frontend/tokenizers/Vocabulary.h"
#include "runtime/corpora/Corpus.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Gives a SentencePiece model.
using VocabularySource = std::function<std::string(const VocabularyNeeds &)>;

struct LoadOptions {
  /// The definition's options, as in `--set`.
  std::map<std::string, std::string> overrides;
  /// Language pairs as in `--pair`: "en-de", "en-de,en-fr" or "all". With none, the model has the
  /// pair that it was saved or trained for, if any.
  std::string pair;
  /// For a model without a source, its whole input as in `--prompt`. With none, it has the prompt
  /// that it was trained with here, or else the one that suits a pair.
  std::optional<std::string> prompt;
  /// For a definition file, either the folder of its weights and tokenizer or a seed.
  std::filesystem::path weights;
  std::optional<uint64_t> seed;
  /// Whether to follow the folder's generation settings. By default they are followed, but a
  /// definition takes none from config.json, whose keys are its own options.
  std::optional<bool> generationConfig;
  /// Whether the model is to be trained, and so needs its `folder`.
  bool training = false;
  /// Whether it is to learn from text that has no words, which its translators must then be given
  /// as it is. This is asked once the sides of that text are known, and before any long work.
  std::function<bool(const Sides &)> isRawText;
  /// If set, a definition with seeded weights gets its tokenizer here, and its option
  /// `vocab_size` follows that.
  VocabularySource vocabulary;
  /// The folder whose `include` holds the DSL's headers.
  std::filesystem::path resources;
  /// For a Hub id: a branch, a tag or a commit other than main.
  std::optional<std::string> revision;
  /// For an adapter: the folder or the Hub id of its base, in place of the one that it names.
  std::string base;
  /// Whether to run the definition in a model folder even if `trustRecords` does not know it.
  bool trustCode = false;
  /// The folder that remembers the definitions which the user has chosen to run, or nothing.
  std::filesystem::path trustRecords;
  FileObserver reads = [](const std::filesystem::path &) {};
  DownloadProgress progress;
  /// Told what the user should know, though it is no error.
  std::function<void(std::string_view)> note = [](std::string_view) {};
};

/// Whether `model` is the name of a definition file, rather than of a folder or a Hub model.
bool isDefinitionFile(const std::filesystem::path &model);

/// Loads a Hub id, a folder with a model or an adapter, or a definition file. Throws Error. A
/// definition file is run in a forked process, so `context` must have threading disabled.
LoadedModel loadModel(mlir::MLIRContext &context, const std::string &model,
                      const LoadOptions &options);

} // namespace heddle
