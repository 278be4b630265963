// What a prompt calls each language.
#pragma once

#include <span>
#include <string_view>

namespace heddle {

struct LanguageName {
  /// That of ISO 639, with any script or region after a dash.
  std::string_view code;
  std::string_view english;
  /// Only the languages of Hy-MT have one, as no other model is instructed in Chinese.
  std::string_view chinese = {};
};

std::span<const LanguageName> languageNames();

/// The entry for `code`, whatever its case, or null.
const LanguageName *findLanguageName(std::string_view code);

} // namespace heddle
