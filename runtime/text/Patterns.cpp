#include "runtime/text/Patterns.h"

#include <initializer_list>

namespace heddle::runtime::patterns {
namespace {

/// Of a placeholder, or of a name that has yet to prove an address.
constexpr std::size_t lookAhead = 256;

using Pattern = std::size_t (*)(Text);

std::size_t firstOf(Text text, std::initializer_list<Pattern> patterns) {
  for (const Pattern pattern : patterns)
    if (const std::size_t length = pattern(text))
      return length;
  return 0;
}

auto oneOf(Text set) {
  return [set](char32_t c) { return isOneOf(c, set); };
}

bool isAsciiLetter(char32_t c) { return c < 0x80 && isLetter(c); }
bool isNamePart(char32_t c) { return (isAlphanumeric(c) && !isUnspaced(c)) || c == U'_'; }

auto namePartOr(Text others) {
  return [others](char32_t c) { return isNamePart(c) || isOneOf(c, others); };
}

/// Whether `text` is several plain words, which someone has merely put in brackets.
bool isProse(Text text) {
  return std::ranges::count(text, U' ') >= 3 && std::ranges::all_of(text, [](char32_t c) {
           return isAlphanumeric(c) || isOneOf(c, U" ,.'");
         });
}

std::size_t tag(Text text) {
  if (at(text, 0) != U'<')
    return 0;
  const std::size_t name = isOneOf(at(text, 1), U"/!?|") ? 2 : 1;
  const std::size_t close = text.find_first_of(U"<>", name);
  if (at(text, close) != U'>')
    return 0;
  const Text inside = text.substr(name, close - name);
  const bool numbered =
      !inside.empty() && skip(inside, 0, isDigit) >= inside.find_last_not_of(U'/') + 1;
  // Not as in "if x<y, press ->": a name ends cleanly, and most attributes have values.
  const Text attributes = inside.substr(std::min(inside.find_first_of(U" \t"), inside.size()));
  const bool endsCleanly =
      attributes.empty() || isAlphanumeric(at(inside, inside.size() - attributes.size() - 1));
  const bool worded =
      std::ranges::count(attributes, U' ') >= 3 && attributes.find(U'=') == Text::npos;
  const bool named = isAsciiLetter(at(inside, 0)) && endsCleanly && !worded;
  return numbered || named || text[1] == U'!' ? close + 1 : 0;
}

std::size_t colourCode(Text text) {
  if (!text.starts_with(U"\x1b["))
    return 0;
  const std::size_t end = skip(text, 2, oneOf(U"0123456789;"));
  return isAsciiLetter(at(text, end)) ? end + 1 : 0;
}

/// \n, \t and the like, or a command such as \emph.
std::size_t escape(Text text) {
  if (at(text, 0) != U'\\' || !isAsciiLetter(at(text, 1)))
    return 0;
  const bool single = text[1] == U'n' || (isOneOf(text[1], U"rt") && !isLower(at(text, 2)));
  return single ? 2 : skip(text, 1, isNamePart);
}

/// %[position$ or (name)][flags][width][.precision][size]conversion. Space is not taken for a flag,
/// because of "5% of".
std::size_t conversion(Text text) {
  if (at(text, 0) != U'%')
    return 0;
  if (const std::size_t end = skip(text, 1, isNamePart); at(text, end) == U'%')
    if (end == 1 || (end > 2 && std::ranges::none_of(text.substr(0, end), isLower)))
      return end + 1;
  const std::size_t number = skip(text, 1, isDigit);
  std::size_t end = at(text, number) == U'$' ? number + 1 : 1;
  if (const std::size_t close = skip(text, 2, isNamePart); at(text, 1) == U'(')
    end = at(text, close) == U')' ? close + 1 : end;
  end = skip(text, end, oneOf(U"-+#'*0123456789"));
  if (at(text, end) == U'.' && isOneOf(at(text, end + 1), U"*0123456789"))
    end = skip(text, end + 1, oneOf(U"*0123456789"));
  end = skip(text, end, oneOf(U"hlLjz"));
  if (isAsciiLetter(at(text, end)) || at(text, end) == U'@')
    return end + 1;
  return number > 1 ? number : 0;
}

std::size_t braces(Text text) {
  const std::size_t open = isOneOf(at(text, 0), U"$#%") ? 1 : 0;
  if (at(text, open) != U'{')
    return 0;
  for (std::size_t i = open, depth = 0; i < text.size(); ++i) {
    depth += text[i] == U'{' ? 1 : 0;
    if (text[i] == U'}' && --depth == 0)
      return isProse(text.substr(open + 1, i - open - 1)) ? 0 : i + 1;
  }
  return 0;
}

std::size_t variable(Text text) {
  const bool named = at(text, 0) == U'$' && (isAsciiLetter(at(text, 1)) || at(text, 1) == U'_');
  return named ? skip(text, 1, isNamePart) : 0;
}

std::size_t entity(Text text) {
  if (at(text, 0) != U'&')
    return 0;
  const std::size_t end = skip(text, at(text, 1) == U'#' ? 2 : 1, isNamePart);
  return end > 2 && at(text, end) == U';' ? end + 1 : 0;
}

std::size_t code(Text text) {
  if (at(text, 0) != U'`' || isSpace(at(text, 1)))
    return 0;
  // Two that are far apart, or that have a space before the second, are quotation marks.
  const std::size_t close = text.find(U'`', 1);
  return close != Text::npos && close > 1 && !isSpace(text[close - 1]) ? close + 1 : 0;
}

/// Where an address ends that may hold punctuation, less any that is the sentence's.
std::size_t endOfLocation(Text text, std::size_t from) {
  int depth = 0;
  const std::size_t end = skip(text, from, [&](char32_t c) {
    depth += isOneOf(c, U"([{") ? 1 : isOneOf(c, U")]}") ? -1 : 0;
    const bool fits = c < 0x80 ? c > U' ' && !isOneOf(c, U"<>\"`") : isAlphanumeric(c) || isMark(c);
    return fits && depth >= 0;
  });
  return std::max(from, skipBack(text, end, oneOf(U".,;:!?'*")));
}

std::size_t url(Text text) {
  const Text start = text.substr(0, 32);
  const std::size_t colon =
      skip(start, 0, [](char32_t c) { return isAsciiLetter(c) || isDigit(c); });
  if (colon > 0 && start.substr(colon).starts_with(U"://"))
    return endOfLocation(text, colon + 3);
  for (const Text scheme : {U"www.", U"WWW.", U"mailto:", U"tel:"})
    if (text.starts_with(scheme) &&
        (isNamePart(at(text, scheme.size())) || at(text, scheme.size()) == U'+'))
      return endOfLocation(text, scheme.size());
  return 0;
}

std::size_t email(Text text) {
  const Text start = text.substr(0, lookAhead);
  const std::size_t sign = skip(start, 0, namePartOr(U".+-%'=~"));
  if (!isNamePart(at(start, 0)) || at(start, sign) != U'@' || !isNamePart(at(start, sign + 1)))
    return 0;
  return skipBack(text, skip(text, sign + 1, namePartOr(U".-")), oneOf(U".-"));
}

/// /usr/bin, ~/notes, ../up, C:\Users or \\host.
std::size_t path(Text text) {
  if (isAsciiLetter(at(text, 0)) && text.substr(1).starts_with(U":\\"))
    return endOfLocation(text, 3);
  for (const Text root : {U"~/", U"./", U"../", U"\\\\"})
    if (text.starts_with(root) && isNamePart(at(text, root.size())))
      return endOfLocation(text, root.size());
  if (at(text, 0) != U'/')
    return 0;
  const std::size_t second = skip(text, 1, namePartOr(U".-"));
  return second > 1 && at(text, second) == U'/' ? endOfLocation(text, second) : 0;
}

/// example.org/page or notes.txt. After a missing space there would be a capital, and an
/// abbreviation has single letters.
std::size_t dottedName(Text text) {
  if (!isNamePart(at(text, 0)))
    return 0;
  const Text start = text.substr(0, lookAhead);
  const std::size_t end = skipBack(start, skip(start, 0, namePartOr(U".-")), oneOf(U".-"));
  const std::size_t dot = start.substr(0, end).rfind(U'.');
  if (dot == Text::npos || dot < 2 || !isNamePart(start[dot - 1]))
    return 0;
  const Text ending = start.substr(dot + 1, end - dot - 1);
  const auto isPlain = [](char32_t c) { return c < 0x80 && (isLower(c) || isDigit(c)); };
  if (ending.size() < 2 || ending.size() > 4 || !isLower(ending[0]) ||
      !std::ranges::all_of(ending, isPlain))
    return 0;
  return at(text, end) == U'/' ? endOfLocation(text, end) : end;
}

std::size_t handle(Text text) {
  return isOneOf(at(text, 0), U"@#") && isLetter(at(text, 1)) ? skip(text, 1, isNamePart) : 0;
}

std::size_t identifier(Text text) {
  const Text name = text.substr(0, skip(text.substr(0, lookAhead), 0, isNamePart));
  // Underscores around a word only stress it.
  const std::size_t inner = name.find(U'_', name.find_first_not_of(U'_'));
  return inner != Text::npos && inner < name.find_last_not_of(U'_') ? name.size() : 0;
}

} // namespace

std::size_t emoji(Text text) {
  const auto isEmoji = [](char32_t c) { return classOf(c) == CharacterClass::Emoji; };
  const bool keycap =
      isOneOf(at(text, 0), U"0123456789#*") && at(text, at(text, 1) == 0xfe0f ? 2 : 1) == 0x20e3;
  if (!keycap && !isEmoji(at(text, 0)))
    return 0;
  return skip(text, 1, [&](char32_t c) { return isEmoji(c) || isMark(c); });
}

std::size_t markup(Text text) { return firstOf(text, {tag, colourCode, escape}); }

std::size_t placeholder(Text text) {
  return firstOf(text.substr(0, lookAhead), {braces, conversion, variable, entity, code});
}

std::size_t address(Text text) {
  return firstOf(text, {url, email, path, dottedName, handle, identifier});
}

} // namespace heddle::runtime::patterns
