#include "runtime/documents/web/FrontMatter.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <charconv>

namespace heddle::runtime::markup {
namespace {

using Scalar = FrontMatter::Scalar;
using Style = FrontMatter::Style;

constexpr std::string_view translatedKeys =
    "abstract caption description excerpt intro lead linktitle nav_title pagetitle shorttitle "
    "sidebar_label subtitle summary tagline title";
/// What YAML does not read as a string.
constexpr std::string_view yamlKeywords = "false n no null off on true y yes";

Range lineFrom(std::string_view text, std::size_t begin) {
  return {begin, skipTo(text, begin, "\r\n")};
}
std::size_t nextLine(std::string_view text, std::size_t offset) {
  const std::size_t end = skipTo(text, offset, "\r\n");
  return std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size());
}

/// A line ending and the spaces around it are one space, and each blank line is a line feed.
std::string foldLines(std::string_view text) {
  std::string folded;
  for (std::size_t i = 0, end = 0; i < text.size(); i = end) {
    end = std::max(skipOver(text, i, whiteSpace), i + 1);
    const std::string_view part = Range{i, end}.of(text);
    const auto endings = std::max(std::ranges::count(part, '\n'), std::ranges::count(part, '\r'));
    folded += endings == 0   ? std::string(part)
              : endings == 1 ? " "
                             : std::string(endings - 1, '\n');
  }
  return folded;
}

std::optional<std::string> unescapeYaml(std::string_view text) {
  constexpr std::string_view names = "nt\"\\/ _";
  constexpr Text meanings = U"\n\t\"\\/ \u00a0";
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      plain += text[i];
      continue;
    }
    const char name = byteAt(text, ++i);
    if (isAmong(name, names)) {
      appendUtf8(plain, meanings[names.find(name)]);
      continue;
    }
    const std::size_t length = name == 'x' ? 2 : name == 'u' ? 4 : name == 'U' ? 8 : 0;
    const std::string digits(text.substr(std::min(i + 1, text.size()), length));
    std::uint32_t code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
      return std::nullopt;
    appendUtf8(plain, code);
    i += length;
  }
  return plain;
}

std::optional<Scalar> readQuoted(std::string_view text, std::size_t begin) {
  const char quote = text[begin];
  std::string inside;
  for (std::size_t i = begin + 1; i < text.size(); ++i) {
    if (quote == '\'' && text.substr(i, 2) == "''") {
      ++i;
    } else if (quote == '"' && text[i] == '\\') {
      inside += text[i++];
    } else if (text[i] == quote) {
      if (quote == '\'')
        return Scalar{{begin, i + 1}, Style::SingleQuoted, foldLines(inside)};
      if (auto plain = unescapeYaml(foldLines(inside)))
        return Scalar{{begin, i + 1}, Style::DoubleQuoted, std::move(*plain)};
      break;
    }
    inside += byteAt(text, i);
  }
  return std::nullopt;
}

/// Each line of a literal block is a scalar, and so is each paragraph of a folded one.
std::vector<Scalar> readBlockScalar(std::string_view text, std::size_t header) {
  std::vector<Scalar> scalars;
  bool continues = false;
  for (std::size_t i = nextLine(text, header); i < text.size(); i = nextLine(text, i)) {
    const Range line = trim(text, lineFrom(text, i));
    const bool isBlankLine = line.begin == line.end;
    if (!isBlankLine && continues) {
      scalars.back().range.end = line.end;
      scalars.back().text.append(" ").append(line.of(text));
    } else if (!isBlankLine) {
      scalars.push_back({line, Style::Block, std::string(line.of(text))});
    }
    continues = !isBlankLine && text[header] == '>';
  }
  return scalars;
}

/// The scalars of the value that begins at `begin` and ends with `text`, or nothing if it is a
/// list, a map or another form that is not read here.
std::optional<std::vector<Scalar>> readValue(std::string_view text, std::size_t begin,
                                             bool isToml) {
  const std::string_view value = text.substr(begin);
  if (value.starts_with(R"(""")") || (isToml && value.starts_with("'''")))
    return std::nullopt;
  if (isAmong(text[begin], "\"'")) {
    std::optional<Scalar> scalar = readQuoted(text, begin);
    if (scalar && isToml)
      scalar->style = Style::DoubleQuoted;
    return scalar ? std::optional(std::vector{std::move(*scalar)}) : std::nullopt;
  }
  if (isAmong(text[begin], "|>") && !isToml)
    return readBlockScalar(text, begin);
  std::size_t end = begin;
  while ((end = skipTo(text, end, "#")) < text.size() && !isAmong(text[end - 1], whiteSpace))
    ++end;
  const Range range = trim(text, {begin, end});
  std::string plain = foldLines(range.of(text));
  if (isListed(lowerAscii(plain), yamlKeywords))
    return std::vector<Scalar>();
  const bool isOnOwnLine = isAmong(text[text.find_last_not_of(" \t", begin - 1)], "\r\n");
  const bool isMap = isOnOwnLine && (plain + ' ').find(": ") != nowhere;
  if (isToml || isMap || isAmong(text[begin], "[{&*!") || value.starts_with("- "))
    return std::nullopt;
  return std::vector{Scalar{range, Style::Plain, std::move(plain)}};
}

std::string writeScalar(std::string_view given, Style style) {
  std::u32string codes = decodeUtf8(given);
  for (char32_t &c : codes)
    if ((isControl(c) && (c != '\n' || style == Style::Block)) || c == 0x2028 || c == 0x2029)
      c = ' ';
  std::string text = encodeUtf8(codes);
  if (style == Style::Block)
    return std::string(trim(text, {0, text.size()}).of(text));
  const bool isOneLine = !isAmong('\n', text);
  if (style == Style::Plain && isOneLine && isLetter(at(codes, 0)) && !isAmong(text.back(), ": ") &&
      text.find(": ") == nowhere && text.find(" #") == nowhere &&
      !isListed(lowerAscii(text), yamlKeywords))
    return text;
  const char quote = style == Style::SingleQuoted && isOneLine ? '\'' : '"';
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == quote || (quote == '"' && isAmong(c, "\\\n")))
      quoted += quote == '"' ? '\\' : '\'';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + quote;
}

/// The key that begins a line, or an empty one.
std::string_view keyOf(std::string_view line, char separator) {
  const std::size_t end = skipTo(line, 0, " \t:=");
  const std::size_t sign = skipOver(line, end, " \t");
  const bool isKey =
      byteAt(line, sign) == separator &&
      (separator == '=' || sign + 1 == line.size() || isAmong(line[sign + 1], " \t"));
  return isKey ? line.substr(0, end) : "";
}

/// The lines between the fences. They must begin with a key, or the first fence is only a rule.
std::optional<Range> findFrontMatter(std::string_view file) {
  const auto lineAt = [&](std::size_t i) {
    return Range{i, trim(file, lineFrom(file, i)).end}.of(file);
  };
  const std::string_view fence = lineAt(0);
  if (fence != "---" && fence != "+++")
    return std::nullopt;
  bool hasKey = fence == "+++";
  for (std::size_t i = nextLine(file, 0); i < file.size(); i = nextLine(file, i)) {
    const std::string_view line = lineAt(i);
    if (line == fence || (line == "..." && fence == "---"))
      return hasKey ? std::optional(Range{nextLine(file, 0), i}) : std::nullopt;
    if (!hasKey && skipOver(line, 0, whiteSpace) < line.size() && line[0] != '#') {
      if (keyOf(line, ':').empty())
        break;
      hasKey = true;
    }
  }
  return std::nullopt;
}

} // namespace

FrontMatter::FrontMatter(std::string_view file, const LineIndex &lines,
                         std::vector<TextUnit> &units, std::vector<FormatWarning> &warnings) {
  const std::optional<Range> body = findFrontMatter(file);
  if (!body)
    return;
  size = nextLine(file, body->end);
  const bool isToml = file.starts_with('+');
  const char separator = isToml ? '=' : ':';
  for (Range entry{body->begin, 0}; entry.begin < body->end; entry.begin = entry.end) {
    // An entry goes on while its lines are indented or blank.
    entry.end = nextLine(file, entry.begin);
    while (!isToml && entry.end < body->end && isAmong(file[entry.end], whiteSpace))
      entry.end = nextLine(file, entry.end);
    const std::string_view text = file.substr(0, entry.end);
    const std::string_view key = keyOf(lineFrom(text, entry.begin).of(text), separator);
    if (!isListed(lowerAscii(key), translatedKeys))
      continue;
    const std::size_t value = skipOver(text, text.find(separator, entry.begin) + 1, whiteSpace);
    if (value == text.size())
      continue;
    auto found = readValue(text, value, isToml);
    if (!found)
      warnings.push_back({lines.lineAt(entry.begin),
                          fmt::format("'{}' is not a simple string, and is not translated", key)});
    for (Scalar &scalar : found.value_or(std::vector<Scalar>())) {
      if (countLetters(scalar.text) == 0)
        continue;
      scalar.unit = units.size();
      units.push_back({.source = {Piece::ofText(scalar.text)},
                       .line = lines.lineAt(scalar.range.begin),
                       .key = std::string(key)});
      scalars.push_back(std::move(scalar));
    }
  }
}

std::vector<Edit> FrontMatter::edits(Translations translations) const {
  std::vector<Edit> edits;
  for (const Scalar &scalar : scalars)
    if (const auto &translation = translations[scalar.unit])
      edits.push_back({scalar.range.begin, scalar.range.end,
                       writeScalar(spell(translation->target), scalar.style)});
  return edits;
}

} // namespace heddle::runtime::markup
