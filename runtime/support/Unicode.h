#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Text as code points, which is how the rules about words and sentences read it.
using Text = std::u32string_view;

enum class CharacterClass : std::uint8_t {
  Other,
  Space,
  Emoji,
  /// Belongs to the character before it: an accent, a joiner, a soft hyphen.
  Mark,
  /// Of a script that puts no spaces between words, such as Chinese or Thai.
  UnspacedLetter,
  Letter,
  Digit,
  /// A number that is no digit, such as ³ or ¾.
  Numeral,
  Symbol,
};

/// Other for anything beyond Unicode.
CharacterClass classOf(char32_t c);

/// One character for one, so ß stays as it is.
char32_t toLower(char32_t c);
char32_t toUpper(char32_t c);

inline std::u32string inLowerCase(Text text) {
  std::u32string lower(text);
  std::ranges::transform(lower, lower.begin(), toLower);
  return lower;
}

/// From 0 to 9, for a decimal digit of any script.
int digitValue(char32_t digit);

/// Unicode's NFC, NFD and NFKC.
enum class NormalForm : std::uint8_t { Composed, Decomposed, Compatible };
std::u32string normalise(Text text, NormalForm form);
/// Whether `c` is a raised, lowered, enclosed or mathematical form of another character. NFKC drops
/// that style, and with it some of the meaning.
bool isStyledForm(char32_t c);

inline bool equalIgnoringCase(Text a, Text b) {
  return std::ranges::equal(a, b, {}, toLower, toLower);
}

inline bool isOneOf(char32_t c, Text set) { return set.find(c) != Text::npos; }
inline bool isSpace(char32_t c) { return classOf(c) == CharacterClass::Space; }
inline bool isMark(char32_t c) { return classOf(c) == CharacterClass::Mark; }
inline bool isDigit(char32_t c) { return classOf(c) == CharacterClass::Digit; }
inline bool isUnspaced(char32_t c) { return classOf(c) == CharacterClass::UnspacedLetter; }
inline bool isLetter(char32_t c) { return classOf(c) == CharacterClass::Letter || isUnspaced(c); }
inline bool isUpper(char32_t c) { return toLower(c) != c; }
inline bool isLower(char32_t c) { return toUpper(c) != c || c == U'ß'; }
inline bool isAlphanumeric(char32_t c) { return isLetter(c) || isDigit(c); }
/// Whether it would run together with another such character, if no space came between them.
inline bool isSpacedAlphanumeric(char32_t c) { return isAlphanumeric(c) && !isUnspaced(c); }

/// Where the run of characters that satisfy `holds` ends, if it begins at `from`.
template <class Predicate>
std::size_t skip(Text text, std::size_t from, Predicate holds) {
  while (from < text.size() && holds(text[from]))
    ++from;
  return from;
}

/// Where that run begins, if it ends at `to`.
template <class Predicate>
std::size_t skipBack(Text text, std::size_t to, Predicate holds) {
  while (to > 0 && holds(text[to - 1]))
    --to;
  return to;
}

/// The character at `index`, or NUL outside the text.
inline char32_t at(Text text, std::size_t index) { return index < text.size() ? text[index] : 0; }

} // namespace heddle::runtime
