#pragma once

#include "runtime/support/Sequence.h"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <string>
#include <string_view>

namespace heddle {

/// What a tokenizer knows of its model's languages.
struct Languages {
  /// Where a sentence's tags go.
  enum Placement : std::uint8_t { TargetOpensSource, OpenEachSide, CloseSourceOpenTarget };

  /// The name of the tag that `code` picks: itself in any case, or the only one of its language.
  /// Throws Error, which lists what would do.
  std::string tagFor(std::string_view code, std::string_view model) const;
  /// The names of all tags.
  std::string list() const;

  Placement placement = OpenEachSide;
  /// Tokens by a language's name in the tokenizer, such as "de", "deu" or "deu_Latn".
  std::map<std::string, runtime::Token> tags = {};
  /// The languages that it was saved for, or nothing. They may be names of groups.
  std::string source = {}, target = {};
};

/// Whether `name` has the form of "deu_Latn".
bool isLanguageWithScript(std::string_view name);

/// Whether `b` is known to be a single language, and `a` is the name of anything else.
bool areOtherLanguages(std::string_view a, std::string_view b);

/// The two names in "en-de". Throws Error.
std::pair<std::string, std::string> splitPair(std::string_view pair);
/// "en-de" for names such as "eng" and "deu_Latn"; nothing if either is empty.
std::string joinPair(std::string_view from, std::string_view to);

/// The prefix that asks the model for each of its language pairs, such as "en-de".
std::map<std::string, std::string> languagePairs(const nlohmann::json &config);

/// Lists `pair` among the language pairs of `config`, as one that needs no prefix.
void addLanguagePair(nlohmann::json &config, const std::string &pair);

} // namespace heddle
