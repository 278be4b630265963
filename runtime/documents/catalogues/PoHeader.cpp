#include "runtime/documents/catalogues/PoHeader.h"

#include "runtime/documents/Document.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {
namespace {

/// The line of a header that has the field `name`, without its line feed.
std::optional<std::string_view> findPoField(std::string_view header, std::string_view name) {
  for (const std::string_view line : viewLines(header))
    if (const std::size_t colon = line.find(':');
        colon != std::string_view::npos && sameName(line.substr(0, colon), name))
      return line;
  return std::nullopt;
}

/// What a field says, as text that a message can quote.
std::string poFieldValue(std::string_view header, std::string_view name) {
  const auto line = findPoField(header, name);
  std::string value(line ? stripEnds(line->substr(name.size() + 1)) : "");
  repairUtf8(value);
  return value;
}

std::string poCharset(std::string_view header) {
  constexpr std::string_view name = "charset=";
  const std::string type = poFieldValue(header, "Content-Type");
  const std::size_t begin = type.find(name);
  if (begin == std::string::npos)
    return {};
  return type.substr(begin + name.size(), type.find_first_of("; \t", begin) - begin - name.size());
}

/// A file in UTF-16 has been decoded before it gets here, and is saved as it was.
bool isUnicodeCharset(std::string_view charset) {
  return sameName(charset, "UTF-8") || sameName(charset.substr(0, 6), "UTF-16");
}

/// For a catalogue that is not all ASCII.
void requireUnicodeCharset(const PoString &header, const LineIndex &lines) {
  const std::string charset = poCharset(header.value);
  if (!charset.empty() && charset != "CHARSET" && !sameName(charset, "utf8") &&
      !isUnicodeCharset(charset))
    throw MalformedDocument(
        "line {}: the header declares the charset {:.40}; convert the file with "
        "msgconv -t UTF-8, or correct the header if the file is UTF-8",
        lines.lineAt(header.begin), charset);
}

/// Whether a header's Language is a code, or the name of a language that is known.
bool tellsLanguage(std::string_view locale) {
  constexpr std::size_t longestCode = 3;
  const std::string code = codeOfLanguage(locale);
  return !code.empty() && code.size() <= longestCode;
}

/// gettext's name for a tag of BCP 47: "pt_BR" for "pt-BR".
std::string localeOfTag(std::string_view tag) {
  static constexpr std::pair<std::string_view, std::string_view> scripts[] = {
      {"zh-Hans", "zh_CN"}, {"zh-Hant", "zh_TW"}, {"sr-Latn", "sr@latin"}, {"sr-Cyrl", "sr"}};
  for (const auto &[withScript, locale] : scripts)
    if (sameName(tag, withScript))
      return std::string(locale);
  std::string locale(tag);
  std::ranges::replace(locale, '-', '_');
  return locale;
}

/// The name of a field, and its new value. A field without a value is removed.
using PoField = std::pair<std::string_view, std::string>;

std::string spellPoField(const PoField &field, std::string_view lineEnding) {
  return fmt::format(R"({}"{}: {}\n")", lineEnding, field.first, escapePoString(field.second));
}

Edit addPoHeader(std::span<const PoField> fields, std::string_view lineEnding) {
  std::string header = fmt::format(R"(msgid ""{0}msgstr ""{0}"MIME-Version: 1.0\n"{0})"
                                   R"("Content-Transfer-Encoding: 8bit\n")",
                                   lineEnding);
  for (const PoField &field : fields)
    if (!field.second.empty())
      header += spellPoField(field, lineEnding);
  return {.begin = 0, .end = 0, .text = header.append(lineEnding).append(lineEnding)};
}

std::vector<Edit> setPoFields(std::string_view text, const PoString &header,
                              std::span<const PoField> fields, std::string_view lineEnding) {
  const std::vector<std::size_t> places = PoParser(text).placesOf(header);
  std::vector<Edit> edits;
  std::string added;
  for (const auto &[name, value] : fields) {
    const auto line = findPoField(header.value, name);
    if (!line) {
      added += value.empty() ? "" : spellPoField({name, value}, lineEnding);
      continue;
    }
    const std::size_t begin = line->data() - header.value.data();
    std::size_t end = places[begin + line->size()];
    if (value.empty() && text.substr(end).starts_with("\\n"))
      end += 2;
    edits.push_back(
        {.begin = places[begin],
         .end = end,
         .text = value.empty() ? "" : escapePoString(fmt::format("{}: {}", name, value))});
  }
  if (!added.empty() && !header.value.empty() && !header.value.ends_with('\n'))
    edits.push_back({.begin = places.back(), .end = places.back(), .text = "\\n"});
  edits.push_back({.begin = header.end, .end = header.end, .text = std::move(added)});
  return edits;
}

/// Whether `rule` is a placeholder, or is the rule of English that some tools put in a template.
bool isTemplateRule(std::string rule, bool isTemplate) {
  std::erase_if(rule, [](char c) { return isOneOf(c, U" ();"); });
  return rule.empty() || rule.starts_with("nplurals=INTEGER") || rule == "nplurals=plural=" ||
         (isTemplate && rule == "nplurals=2plural=n!=1");
}

} // namespace

PoHeader readPoHeader(std::string_view text, const LineIndex &lines,
                      std::span<const PoEntry> entries, std::string_view target) {
  const auto entry = std::ranges::find_if(entries, &PoEntry::isHeader);
  const PoString given = entry == entries.end() ? PoString() : entry->translations.front();
  const std::int64_t line = lines.lineAt(given.begin);
  bool onlyAscii = isAscii(text), hasTranslations = false;
  for (const PoEntry &each : entries)
    for (const PoString &translation : each.translations) {
      onlyAscii = onlyAscii && isAscii(translation.value);
      hasTranslations |= !each.isHeader() && !translation.value.empty();
    }

  std::vector<PoField> fields;
  if (!onlyAscii)
    requireUnicodeCharset(given, lines);
  if (!isUnicodeCharset(poCharset(given.value)))
    fields.emplace_back("Content-Type", "text/plain; charset=UTF-8");

  PoHeader header{.language = poFieldValue(given.value, "Language")};
  // These are the placeholders of templates.
  if (header.language == "LANGUAGE" || header.language == "LL")
    header.language.clear();
  const bool hasLanguage = tellsLanguage(header.language);
  if (hasLanguage && tellsLanguage(target) && !isSameLanguage(header.language, target))
    throw MalformedDocument("line {}: the catalogue's Language is {:.40}, but the translation is "
                            "into {}; use its template, or correct the header",
                            line, header.language, target);
  const std::string locale = hasLanguage ? header.language : localeOfTag(target);
  if (header.language.empty() && !locale.empty())
    fields.emplace_back("Language", locale);

  std::string rule = poFieldValue(given.value, "Plural-Forms");
  std::string_view usual = pluralRuleOf(locale);
  if (usual.empty())
    usual = pluralRuleOf(codeOfLanguage(locale));
  if (isTemplateRule(rule, header.language.empty() && !hasTranslations && !usual.empty()))
    fields.emplace_back("Plural-Forms", rule = usual);
  try {
    if (!rule.empty())
      header.forms = parsePluralForms(rule);
  } catch (const Error &error) {
    throw MalformedDocument("line {}: the header's Plural-Forms is invalid: {}", line,
                            error.what());
  }

  header.completion = entry == entries.end() ? std::vector{addPoHeader(fields, lines.ending())}
                                             : setPoFields(text, given, fields, lines.ending());
  return header;
}

void refusePoCharset(std::string_view bytes) {
  // UTF-16 without a mark has no header that could be read.
  if (bytes.find('\0') != std::string_view::npos)
    return;
  if (const std::optional<PoEntry> first = PoParser(bytes).next(); first && first->isHeader())
    requireUnicodeCharset(first->translations.front(), LineIndex(bytes));
}

} // namespace heddle::runtime
