// Languages as clients name them, by tags such as "de" and "zh-Hant", and as CLD2 detects them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::server {

using LanguageTags = std::set<std::string>;

/// The tag for a model's name of a language: "zh-Hant" for "zho_Hant".
std::string tagOfModelLanguage(std::string_view name);
/// "zh" for "zh-Hant".
std::string_view primaryOf(std::string_view tag);
/// In English; or the tag itself, if the language is not known.
std::string nameOfLanguage(const std::string &tag);

/// The one of `known` that a client means. Case does not count, and a region that no model tells
/// apart is dropped, so "EN-US" is "en". A script is dropped only if `anyScript`.
std::optional<std::string> matchLanguage(std::string_view given, const LanguageTags &known,
                                         bool anyScript = false);

struct Detection {
  std::string tag;
  /// The percentage of the text that is in this language.
  int confidence;
};

/// The languages of `text`, with the main one first; or none, if CLD2 is not sure.
std::vector<Detection> detectLanguages(std::string_view text, bool isHtml);
/// The likeliest of `expected`, however short the text; or nothing, if it is like none of them.
std::optional<std::string> guessLanguage(std::string_view text, bool isHtml,
                                         const LanguageTags &expected);

} // namespace heddle::server
