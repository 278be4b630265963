#include "runtime/text/Placeholders.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

namespace heddle::runtime {
namespace {

/// `conversion` with the numbers of its arguments, which come after the first `used`. A * for the
/// width or the precision takes an argument of its own, before the value's.
std::string numberConversion(std::string_view conversion, int &used) {
  std::string rest;
  for (const char c : conversion.substr(1))
    rest += c == '*' ? fmt::format("*{}$", ++used) : std::string(1, c);
  return fmt::format("%{}${}", ++used, rest);
}

/// The placeholders in `span` that take the next argument, which may be inside a tag or an address.
std::vector<Text> positionalsIn(Text span) {
  // A doubled percent sign and a byte of an address are matched only to be skipped.
  static const Regex pattern(UR"((?x)
      (?: %% | %[0-9A-F]{2}(?![diufs]$) | %[A-Z0-9_]{2,}+% | \{\{\}\} ) (*SKIP) (*FAIL)
    | % [-+\#'*.0-9]*+ [hlLjz]*+ [A-Za-z@]
    | \{ (?: [:!] [^{}]*+ )? \})");
  std::vector<Text> found;
  while (const auto match = pattern.find(span, found.empty() ? 0 : endOf(found.back(), span)))
    found.push_back(match->front());
  return found;
}

} // namespace

NumberedPlaceholders::NumberedPlaceholders(ProtectedText &line) {
  static const Regex hasNumber(UR"(%\d++\$|\{\d++[:!}])");
  std::vector<std::size_t> holders;
  std::u32string lastCharacters;
  bool isMixed = false;
  for (std::size_t i = 0; i < line.text().size(); ++i) {
    if (!isAtom(line.text()[i]))
      continue;
    const Text span = line.spanOf(line.text()[i]);
    isMixed = isMixed || hasNumber.find(span);
    const std::vector<Text> found = positionalsIn(span);
    for (const Text placeholder : found)
      lastCharacters += placeholder.back();
    if (!found.empty())
      holders.push_back(i);
  }
  // The parts of a date, such as %d and %Y, are known by their letters and may move.
  if (holders.size() < 2 || lastCharacters.find_first_of(U"BHIMYy") != Text::npos)
    return;

  const auto areAll = [&](Text set) { return lastCharacters.find_first_not_of(set) == Text::npos; };
  if (isMixed || !(areAll(U"diuoxXfFeEgGcsp@") || areAll(U"}"))) {
    for (const std::size_t i : holders)
      if (kindOf(line.text()[i]) == SpanKind::Verbatim || kindOf(line.text()[i]) == SpanKind::Count)
        line.reclassify(i, SpanKind::Positional);
    return;
  }

  int used = 0;
  for (const std::size_t i : holders) {
    const Text span = line.spanOf(line.text()[i]);
    Placeholder placeholder{.plain = encodeUtf8(span), .numbered = {}};
    std::size_t done = 0;
    for (const Text part : positionalsIn(span)) {
      const std::string plain = encodeUtf8(part);
      placeholder.numbered += encodeUtf8(span.substr(done, beginOf(part, span) - done));
      placeholder.numbered += plain.front() == '%' ? numberConversion(plain, used)
                                                   : fmt::format("{{{}{}", used++, plain.substr(1));
      done = endOf(part, span);
    }
    placeholder.numbered += encodeUtf8(span.substr(done));
    line.respell(line.text()[i], decodeUtf8(placeholder.numbered));
    placeholders.push_back(std::move(placeholder));
  }
}

bool NumberedPlaceholders::removeNumbers(std::string &translation) const {
  std::string result;
  std::size_t done = 0;
  for (const auto &[plain, numbered] : placeholders) {
    const std::size_t next = translation.find(numbered, done);
    if (next == std::string::npos)
      return false;
    result.append(translation, done, next - done).append(plain);
    done = next + numbered.size();
  }
  translation = result.append(translation, done);
  return true;
}

} // namespace heddle::runtime
