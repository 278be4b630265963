#include "runtime/tools/server/Languages.h"

#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdio> // CLD2's header needs this first.
#include <map>

#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>

namespace heddle::server {
namespace {

using runtime::sameName;

/// Tags that imply a script or a region: LibreTranslate's, CLD2's and those of locales.
constexpr std::pair<std::string_view, std::string_view> shorthands[] = {
    {"zh", "zh-Hans"},    {"zh-CN", "zh-Hans"}, {"zh-SG", "zh-Hans"}, {"zt", "zh-Hant"},
    {"zh-TW", "zh-Hant"}, {"zh-HK", "zh-Hant"}, {"zh-MO", "zh-Hant"}, {"pb", "pt-BR"}};

std::string usualTag(std::string_view given) {
  std::string tag(given);
  std::ranges::replace(tag, '_', '-');
  const std::string_view primary = primaryOf(tag);
  tag.replace(0, primary.size(), runtime::codeOfLanguage(primary));
  for (const auto &[shorthand, usual] : shorthands)
    if (sameName(tag, shorthand))
      return std::string(usual);
  return tag;
}

/// CLD2 has withdrawn codes for some languages, such as "iw" for Hebrew.
CLD2::Language cld2LanguageOf(std::string_view tag) {
  static const auto byCode = [] {
    std::map<std::string, CLD2::Language> all;
    for (int number = 0; number < CLD2::NUM_LANGUAGES; ++number)
      if (const auto each = static_cast<CLD2::Language>(number); *CLD2::LanguageCode(each) != '\0')
        all.try_emplace(runtime::codeOfLanguage(CLD2::LanguageCode(each)), each);
    return all;
  }();
  const auto found = byCode.find(runtime::codeOfLanguage(tag));
  return found == byCode.end() ? CLD2::UNKNOWN_LANGUAGE : found->second;
}

std::string_view subtagOf(std::string_view tag) {
  tag.remove_prefix(std::min(primaryOf(tag).size() + 1, tag.size()));
  return primaryOf(tag);
}

/// CLD2 takes only characters that are fit for interchange, and needs no more than a sample.
std::string sampleOf(std::string_view text) {
  constexpr std::size_t sampleBytes = 200'000;
  std::u32string codes = runtime::decodeUtf8(text.substr(0, sampleBytes));
  const auto isUnfit = [](char32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0xfdd0 && code < 0xfdf0) ||
           (code & 0xfffe) == 0xfffe;
  };
  std::ranges::replace_if(codes, isUnfit, U' ');
  return runtime::encodeUtf8(codes);
}

std::vector<Detection> runCld2(std::string_view text, bool isHtml, const std::string &hint) {
  const std::string sample = sampleOf(text);
  const CLD2::CLDHints hints{.content_language_hint = hint.c_str(),
                             .tld_hint = nullptr,
                             .encoding_hint = CLD2::UNKNOWN_ENCODING,
                             .language_hint = CLD2::UNKNOWN_LANGUAGE};
  std::array<CLD2::Language, 3> languages{};
  languages.fill(CLD2::UNKNOWN_LANGUAGE);
  std::array<int, 3> percentages{};
  std::array<double, 3> scores{};
  int textBytes = 0, validBytes = 0;
  bool isReliable = false;
  CLD2::ExtDetectLanguageSummaryCheckUTF8(sample.c_str(), static_cast<int>(sample.size()), !isHtml,
                                          &hints, hint.empty() ? 0 : CLD2::kCLDFlagBestEffort,
                                          languages.data(), percentages.data(), scores.data(),
                                          nullptr, &textBytes, &isReliable, &validBytes);

  std::vector<Detection> found;
  for (std::size_t i = 0; i < languages.size() && (isReliable || !hint.empty()); ++i)
    if (languages[i] != CLD2::UNKNOWN_LANGUAGE && percentages[i] > 0)
      found.push_back({usualTag(CLD2::LanguageCode(languages[i])), percentages[i]});
  return found;
}

} // namespace

std::string tagOfModelLanguage(std::string_view name) {
  const std::size_t mark = name.find('_');
  if (mark == std::string_view::npos)
    return std::string(name);
  const std::string_view code = runtime::Language::ofTag(name).code;
  return fmt::format("{}-{}", code.empty() ? name.substr(0, mark) : code, name.substr(mark + 1));
}

std::string_view primaryOf(std::string_view tag) { return tag.substr(0, tag.find('-')); }

std::string nameOfLanguage(const std::string &tag) {
  CLD2::Language language = CLD2::GetLanguageFromName(std::string(primaryOf(tag)).c_str());
  if (language == CLD2::UNKNOWN_LANGUAGE)
    language = cld2LanguageOf(tag);
  if (language == CLD2::UNKNOWN_LANGUAGE)
    return tag;

  // CLD2 spells most of them as in HAITIAN_CREOLE.
  std::string name = CLD2::LanguageName(language);
  std::ranges::replace(name, '_', ' ');
  for (std::size_t i = 1; i < name.size(); ++i)
    if (name[i - 1] != ' ')
      name[i] = static_cast<char>(std::tolower(name[i]));
  std::string_view variant = subtagOf(tag);
  if (variant.starts_with("Han"))
    variant = variant == "Hant" ? "traditional" : "simplified";
  return variant.empty() ? name : fmt::format("{} ({})", name, variant);
}

std::optional<std::string> matchLanguage(std::string_view given, const LanguageTags &known,
                                         bool anyScript) {
  const std::string tag = usualTag(given);
  const auto first = [&](const auto &fits) -> std::optional<std::string> {
    const auto found = std::ranges::find_if(known, fits);
    return found == known.end() ? std::nullopt : std::optional(*found);
  };
  if (auto exact = first([&](const auto &each) { return sameName(each, given); }))
    return exact;
  if (auto same = first([&](const auto &each) { return sameName(usualTag(each), tag); }))
    return same;
  constexpr std::size_t scriptLetters = 4;
  if (!anyScript && subtagOf(tag).size() == scriptLetters)
    return first([&](const auto &each) {
      return sameName(usualTag(each), fmt::format("{}-{}", primaryOf(tag), subtagOf(tag)));
    });
  return first([&](const auto &each) { return runtime::isSameLanguage(each, primaryOf(tag)); });
}

std::vector<Detection> detectLanguages(std::string_view text, bool isHtml) {
  return runCld2(text, isHtml, "");
}

std::optional<std::string> guessLanguage(std::string_view text, bool isHtml,
                                         const LanguageTags &expected) {
  const std::vector<Detection> found =
      runCld2(text, isHtml, fmt::to_string(fmt::join(expected, ",")));
  return found.empty() ? std::nullopt : matchLanguage(found[0].tag, expected, /*anyScript=*/true);
}

} // namespace heddle::server
