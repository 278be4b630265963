#include "frontend/tokenizers/SplitPatterns.h"

#include "runtime/support/Error.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

namespace heddle {
namespace {

using runtime::Regex;
using runtime::Text;

[[noreturn]] void refuseConstruct(Text construct) {
  throw Error("it has '{}', which Oniguruma and PCRE2 read differently",
              runtime::encodeUtf8(construct));
}

/// Translates a backslash with all that belongs to it, such as \s or \p{Han}.
std::u32string translateEscape(Text escape) {
  const char32_t letter = escape[1];
  // To PCRE2, \s also matches U+180E.
  if (letter == U's' || letter == U'S')
    return letter == U's' ? UR"(\p{White_Space})" : UR"(\P{White_Space})";
  if (letter == U'u')
    return UR"(\x{)" + std::u32string(escape.substr(2)) + U'}';
  // A category has one or two letters. To PCRE2, a script's bare name also matches the punctuation
  // that the script shares with others.
  if (runtime::isOneOf(letter, U"pP") && escape.size() > Text(UR"(\p{Lu})").size())
    return std::u32string(escape).insert(escape.find(U'{') + 1, U"sc=");
  if (letter < 0x80 && runtime::isAlphanumeric(letter) &&
      !runtime::isOneOf(letter, U"AZzdDfnrtpPx"))
    refuseConstruct(escape);
  return std::u32string(escape);
}

} // namespace

std::u32string literalPattern(std::string_view text) {
  std::string pattern;
  for (const char32_t c : runtime::decodeUtf8(text))
    pattern += fmt::format(R"(\x{{{:x}}})", static_cast<uint32_t>(c));
  return runtime::decodeUtf8(pattern);
}

std::u32string translatePattern(std::string_view pattern) {
  static const Regex escape(UR"((?s)\\(?:[pPx]\{[^}]*\}|u[0-9A-Fa-f]{4}|.))");
  // Only Oniguruma nests and intersects sets. It also has other meanings for options but (?i:...),
  // and for {,n}, {n}? and {n,m}+.
  static const Regex differsInSet(UR"(\[|&&)");
  static const Regex differsElsewhere(UR"(\(\?(?!i:)[a-z-]|\{,\d+\}|\{\d+\}\?|\{[\d,]+\}\+)");
  static const Regex setOpening(UR"(\[\^?\]?)");

  const std::u32string source = runtime::decodeUtf8(pattern);
  // To Oniguruma, ^ and $ match at each line.
  std::u32string result = U"(?m)";
  bool isInSet = false;
  for (size_t next = 0; next < source.size();) {
    if (const auto match = escape.matchAt(source, next)) {
      result += translateEscape(match->front());
      next += match->front().size();
      continue;
    }
    if (const auto match = (isInSet ? differsInSet : differsElsewhere).matchAt(source, next))
      refuseConstruct(match->front());
    const size_t opening = setOpening.lengthAt(source, next);
    isInSet = opening > 0 || (isInSet && source[next] != U']');
    const size_t length = std::max<size_t>(opening, 1);
    result += source.substr(next, length);
    next += length;
  }
  const Regex compiled(result); // A malformed pattern fails here, and not in the program.
  return result;
}

} // namespace heddle
