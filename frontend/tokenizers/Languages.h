// What a model's files say of its languages, and which of their letters its tokenizer lacks.
#pragma once

#include "runtime/support/Task.h"
#include "runtime/tokenizer/Codec.h"

#include <nlohmann/json_fwd.hpp>

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace heddle {

/// The language tags of a tokenizer.
struct Languages {
  /// Where a sentence's tags go.
  enum Placement : std::uint8_t { TargetOpensSource, OpenEachSide, CloseSourceOpenTarget };

  /// The source and the target of a pair such as "en-de". If that is empty, they are those that the
  /// tokenizer was saved for, which may have no names. Throws Error, which lists what would do, and
  /// calls the model `model`.
  std::array<runtime::ModelLanguage, 2> choose(std::string_view pair, std::string_view model) const;
  /// The language of each tag.
  std::vector<runtime::ModelLanguage> tagged() const;
  /// The names of all tags.
  std::string list() const;

  Placement placement = OpenEachSide;
  /// Tokens by a language's name in the tokenizer, such as "de", "deu" or "deu_Latn".
  std::map<std::string, runtime::Token> tags = {};
  /// The languages that it was saved for, or nothing. They may be names of groups.
  std::string source = {}, target = {};
};

/// A language that the model knows as `alias`, but has no tag for.
runtime::ModelLanguage untaggedLanguage(std::string_view alias);

/// Whether `name` has the form of "deu_Latn".
bool isLanguageWithScript(std::string_view name);

/// The two names in "en-de". Throws Error.
std::pair<std::string, std::string> splitPair(std::string_view pair);

/// The prefix that asks the model for each of its language pairs, such as "en-de".
std::map<std::string, std::string> languagePairs(const nlohmann::json &config);

/// Lists `pair` among the language pairs of `config`, as one that needs no prefix.
void addLanguagePair(nlohmann::json &config, const std::string &pair);

/// The letters of `language`, an ISO 639-1 code, that `target` cannot write, with
/// spaces between them. Empty if it can write all, or if the language's alphabet is not known.
std::string missingLetters(const runtime::Codec &target, std::string_view language);

/// Those of the `missing` letters that a translator cannot write either. It can write a capital
/// whose small letter the tokenizer has.
std::string unwritableLetters(std::string_view missing);

} // namespace heddle
