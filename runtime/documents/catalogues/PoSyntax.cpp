#include "runtime/documents/catalogues/PoSyntax.h"

#include "runtime/documents/Document.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Utf8.h"

#include <array>
#include <charconv>

namespace heddle::runtime {
namespace {

constexpr std::string_view poEscapeNames = "ntrabfv\\\"", poEscapeValues = "\n\t\r\a\b\f\v\\\"";

void addPoFlags(PoEntry &entry, std::string_view list) {
  entry.isFuzzyToMsgfmt = false;
  while (!(list = stripEnds(list, ", \t")).empty()) {
    const std::string_view flag = list.substr(0, list.find_first_of(", \t"));
    entry.flags.emplace(flag);
    entry.isFuzzyToMsgfmt |= flag == "fuzzy";
    list.remove_prefix(flag.size());
  }
}

} // namespace

void PoParser::fail(std::string_view cause) const {
  // What is missing at the end of the file is missing in its last line with text.
  const std::size_t place = std::min(position, text.find_last_not_of(" \t\r\n"));
  throw MalformedDocument("line {}: {}", LineIndex(text).lineAt(place), cause);
}

void PoParser::skipSpace() {
  position = std::min(text.find_first_not_of(" \t\r\n\f\v", position), text.size());
}

bool PoParser::isAt(std::string_view keyword) {
  skipSpace();
  const std::string_view rest = text.substr(position);
  return rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")) == keyword;
}

void PoParser::readComments(PoEntry &entry) {
  std::optional<std::size_t> previousSource;
  for (skipSpace(); text.substr(position).starts_with('#'); skipSpace()) {
    const std::string_view line =
        text.substr(position, text.find_first_of("\r\n", position) - position);
    if (line.starts_with("#~")) {
      // The comments so far were those of an obsolete entry.
      entry = {};
      previousSource.reset();
    } else if (line.starts_with("#,")) {
      addPoFlags(entry, line.substr(2));
      entry.hasFlagLine = true;
      entry.flagPlace = position + 2;
    } else if (line.starts_with("#|")) {
      previousSource = previousSource.value_or(position);
    }
    position += line.size();
  }
  if (!entry.hasFlagLine)
    entry.flagPlace = previousSource.value_or(position);
}

char PoParser::readEscape() {
  const std::string_view rest = text.substr(position);
  if (const std::size_t index = poEscapeNames.find(rest.substr(0, 1));
      !rest.empty() && index != std::string_view::npos) {
    ++position;
    return poEscapeValues[index];
  }
  const bool isHexadecimal = rest.starts_with('x');
  const std::string_view digits = isHexadecimal ? rest.substr(1) : rest.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, isHexadecimal ? 16 : 8);
  if (error != std::errc())
    fail("a backslash begins no escape; a backslash itself is written \\\\");
  position = end - text.data();
  return static_cast<char>(code);
}

void PoParser::readLiterals(PoString &string, std::vector<std::size_t> *places) {
  skipSpace();
  if (!text.substr(position).starts_with('"'))
    fail("expected a string in quotation marks");
  for (; text.substr(position).starts_with('"'); skipSpace()) {
    for (++position; !text.substr(position).starts_with('"');) {
      const std::string_view rest = text.substr(position);
      if (rest.empty() || rest[0] == '\n' || rest[0] == '\r')
        fail("a string lacks its closing quotation mark");
      if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
        position += rest.find('\n') + 1;
        continue;
      }
      if (places)
        places->push_back(position);
      ++position;
      string.value += rest[0] == '\\' ? readEscape() : rest[0];
    }
    string.end = ++position;
  }
}

PoString PoParser::readString(std::string_view keyword) {
  if (!isAt(keyword))
    fail(fmt::format("expected {}", keyword));
  PoString string{.begin = position};
  position += keyword.size();
  readLiterals(string);
  return string;
}

PoString PoParser::readForm(std::size_t index) {
  skipSpace();
  PoString string{.begin = position};
  for (const std::string &token :
       std::array<std::string, 4>{"msgstr", "[", std::to_string(index), "]"}) {
    skipSpace();
    if (!text.substr(position).starts_with(token))
      fail(fmt::format("expected msgstr[{}]", index));
    position += token.size();
  }
  readLiterals(string);
  return string;
}

std::optional<PoEntry> PoParser::next() {
  PoEntry entry;
  for (readComments(entry); isAt("domain"); readComments(entry)) {
    readString("domain");
    entry = {};
  }
  if (position == text.size())
    return std::nullopt;
  if (isAt("msgctxt"))
    entry.context = readString("msgctxt");
  entry.id = readString("msgid");
  if (!isAt("msgid_plural")) {
    entry.translations.push_back(readString("msgstr"));
    return entry;
  }
  entry.pluralId = readString("msgid_plural");
  do
    entry.translations.push_back(readForm(entry.translations.size()));
  while (isAt("msgstr"));
  return entry;
}

std::vector<std::size_t> PoParser::placesOf(const PoString &string) {
  std::vector<std::size_t> places;
  PoString again;
  position = text.find('"', string.begin);
  readLiterals(again, &places);
  places.push_back(string.end - 1);
  return places;
}

std::string escapePoString(std::string_view value) {
  std::string spelling;
  for (const char c : value) {
    if (const std::size_t index = poEscapeValues.find(c); index != std::string_view::npos)
      spelling += {'\\', poEscapeNames[index]};
    else if (c == '\4') // It ends a context in a compiled catalogue, so msgfmt refuses it.
      spelling += ' ';
    else if (static_cast<unsigned char>(c) < ' ')
      spelling += fmt::format("\\{:03o}", static_cast<int>(c));
    else
      spelling += c;
  }
  return spelling;
}

std::string spellPoString(std::string_view keyword, std::string_view value,
                          std::string_view lineEnding) {
  constexpr std::size_t room = 79 - 2;
  std::vector<std::string> lines(1);
  std::size_t columns = 0;
  for (bool endedLine = false; !value.empty();) {
    // A word takes the spaces and the line feed after it along.
    std::size_t end = value.find_first_not_of(' ', value.find_first_of(" \n"));
    end = end == std::string_view::npos ? value.size() : end + (value[end] == '\n' ? 1 : 0);
    const std::string word = escapePoString(value.substr(0, end));
    const std::size_t width = columnsOfText(decodeUtf8(word));
    if (endedLine || (columns > 0 && columns + width > room)) {
      lines.emplace_back();
      columns = 0;
    }
    lines.back() += word;
    columns += width;
    endedLine = value[end - 1] == '\n';
    value.remove_prefix(end);
  }
  if (lines.size() == 1 && keyword.size() + 1 + columns <= room)
    return fmt::format("{} \"{}\"", keyword, lines.front());
  std::string spelling = fmt::format("{} \"\"", keyword);
  for (const std::string &line : lines)
    spelling += fmt::format("{}\"{}\"", lineEnding, line);
  return spelling;
}

} // namespace heddle::runtime
