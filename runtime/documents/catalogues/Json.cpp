// Catalogues of messages in JSON. Each string that is a value is a unit, unless the kind of
// catalogue makes it a note for translators or tools.

#include "runtime/documents/Edits.h"
#include "runtime/documents/Readers.h"
#include "runtime/documents/catalogues/JsonStrings.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <nlohmann/json.hpp>

#include <set>

namespace heddle::runtime {
namespace {

/// The entries of the outermost object or array that have a string in the member `field`.
std::set<std::size_t> entriesWithField(std::span<const JsonString> strings,
                                       std::string_view field) {
  std::set<std::size_t> entries;
  for (const JsonString &string : strings)
    if (string.depth == 2 && string.field == field)
      entries.insert(string.entry);
  return entries;
}

/// ARB's and MediaWiki's metadata, and the address of a schema.
bool isJsonMetadata(const JsonString &string) {
  return string.entryName.starts_with('@') || string.entryName == "$schema";
}

/// Whether this is the messages.json of a browser's extension. In other catalogues "message" and
/// "description" may be keys like any, so every entry must have the form.
bool isExtensionCatalogue(std::span<const JsonString> strings) {
  static const std::set<std::string_view> fields = {"message", "description", "placeholders",
                                                    "comment", "example",     "meaning"};
  const std::set<std::size_t> entries = entriesWithField(strings, "message");
  return std::ranges::all_of(strings, [&](const JsonString &string) {
    return isJsonMetadata(string) || (entries.contains(string.entry) && !string.entryName.empty() &&
                                      fields.contains(string.field));
  });
}

/// An extension's placeholders are $NAME$ and $1.
Phrase phraseOfExtensionMessage(std::string_view message) {
  static const Regex placeholder(UR"(\$\$(*SKIP)(*FAIL)|\$[A-Za-z0-9_@]++\$|\$[1-9])");
  const std::u32string codes = decodeUtf8(message);
  const Text text = codes;
  Phrase phrase;
  std::size_t done = 0;
  for (const Text found : placeholder.findAll(text)) {
    appendText(phrase, encodeUtf8(text.substr(done, beginOf(found, text) - done)));
    phrase.push_back({.kind = Piece::Kind::Atom, .text = encodeUtf8(found)});
    done = endOf(found, text);
  }
  appendText(phrase, encodeUtf8(text.substr(done)));
  return phrase;
}

/// Whether the file spells all that is beyond ASCII as \uXXXX, and has some of it.
bool escapesUnicode(std::string_view text) {
  bool hasEscape = false;
  for (std::size_t i = 0; (i = text.find('\\', i)) != std::string_view::npos; i += 2)
    hasEscape |= text.substr(i).starts_with("\\u");
  return hasEscape && isAscii(text);
}

struct JsonWriter {
  WrittenDocument operator()(std::span<const std::optional<Translation>> translations) const {
    const bool staysAscii = escapesUnicode(text);
    std::vector<Edit> edits;
    const auto set = [&](const JsonString &string, const std::string &value) {
      if (value != string.value)
        edits.push_back({string.begin, string.end,
                         nlohmann::json(value).dump(-1, ' ', staysAscii,
                                                    nlohmann::json::error_handler_t::replace)});
    };
    for (std::size_t i = 0; i < messages.size(); ++i)
      if (translations[i])
        set(messages[i], spell(translations[i]->target));
    if (locale && !target.empty() &&
        std::ranges::any_of(translations, [](const auto &each) { return each.has_value(); }))
      set(*locale, target);
    return {.bytes = applyEdits(text, std::move(edits)), .warnings = warnings};
  }

  std::string text, target;
  std::vector<JsonString> messages = {};
  std::optional<JsonString> locale = {};
  std::vector<FormatWarning> warnings = {};
};

} // namespace

Document readJson(std::string text, const DocumentLanguages &languages) {
  std::vector<JsonString> strings = findJsonStrings(text);
  const LineIndex lines(text);
  const bool isExtension = isExtensionCatalogue(strings);
  const std::string_view messageField = isExtension ? "message" : "defaultMessage";
  const std::set<std::size_t> described = entriesWithField(strings, messageField);

  Document document{.hasLabels = true};
  JsonWriter writer{.text = std::move(text), .target = languages.target};
  std::ranges::replace(writer.target, '-', '_');
  for (JsonString &string : strings) {
    if (string.depth == 1 && string.entryName == "@@locale")
      writer.locale = string;
    if (isJsonMetadata(string) ||
        (described.contains(string.entry) && (string.depth != 2 || string.field != messageField)))
      continue;
    Phrase source =
        isExtension ? phraseOfExtensionMessage(string.value) : Phrase{Piece::ofText(string.value)};
    if (!hasLetters(source))
      continue;
    const std::int64_t line = lines.lineAt(string.begin);
    if (findEncodingFault(string.value)) {
      writer.warnings.push_back(
          {line, fmt::format("{} is left untranslated: it holds NUL", string.path)});
      continue;
    }
    document.units.push_back(
        {.source = std::move(source), .line = line, .key = std::move(string.path)});
    writer.messages.push_back(std::move(string));
  }
  document.write = std::move(writer);
  return document;
}

} // namespace heddle::runtime
