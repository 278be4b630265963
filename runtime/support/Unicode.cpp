#include "runtime/support/Unicode.h"

#include <utf8proc.h>

#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace heddle::runtime {
namespace {

/// The blocks of Thai, Lao, Myanmar, Khmer, Han and kana.
constexpr std::pair<char32_t, char32_t> unspacedBlocks[] = {
    {0x0e00, 0x0eff}, {0x1000, 0x109f},   {0x1780, 0x17ff},  {0x3005, 0x30ff},
    {0x31f0, 0x9fff}, {0xa9e0, 0xa9ff},   {0xaa60, 0xaa7f},  {0xf900, 0xfaff},
    {0xff66, 0xff9f}, {0x1aff0, 0x1b16f}, {0x20000, 0x3ffff}};

const utf8proc_property_t &propertiesOf(char32_t c) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
}

bool isEmoji(char32_t c, const utf8proc_property_t &properties) {
  const bool isSkinTone = c >= 0x1f3fb && c <= 0x1f3ff;
  // Unicode keeps these free for emoji, so they cover those that are newer than the library.
  const bool isReserved =
      c >= 0x1f000 && c <= 0x1faff && properties.category == UTF8PROC_CATEGORY_CN;
  return properties.boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC ||
         properties.boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR || isSkinTone ||
         isReserved;
}

/// The soft hyphen, the joiners and non-joiners, and the tags that spell a flag.
bool isJoiner(char32_t c) {
  return c == 0xad || (c >= 0x200b && c <= 0x200d) || c == 0x2060 || (c >= 0xe0020 && c <= 0xe007f);
}

CharacterClass lookUpClass(char32_t c) {
  const utf8proc_property_t &properties = propertiesOf(c);
  const char *category = utf8proc_category_string(static_cast<utf8proc_int32_t>(c));
  if (category[0] == 'Z' || isOneOf(c, U"\t\n\v\f\r\x1c\x1d\x1e\x1f\x85"))
    return CharacterClass::Space;
  if (isEmoji(c, properties))
    return CharacterClass::Emoji;
  if (category[0] == 'M' || isJoiner(c))
    return CharacterClass::Mark;
  if (category[0] == 'L') {
    const auto holds = [&](auto block) { return c >= block.first && c <= block.second; };
    return std::ranges::any_of(unspacedBlocks, holds) ? CharacterClass::UnspacedLetter
                                                      : CharacterClass::Letter;
  }
  if (category[0] == 'N')
    return category[1] == 'd' ? CharacterClass::Digit : CharacterClass::Numeral;
  return category[0] == 'S' && category[1] != 'c' ? CharacterClass::Symbol : CharacterClass::Other;
}

using CodePoints = std::vector<utf8proc_int32_t>;

void appendDecomposed(char32_t c, utf8proc_option_t options, CodePoints &codes) {
  // The longest decomposition is that of U+FDFA.
  std::array<utf8proc_int32_t, 18> parts{};
  const auto code = static_cast<utf8proc_int32_t>(c);
  const auto count = utf8proc_decompose_char(code, parts.data(), parts.size(), options, nullptr);
  if (count < 0)
    codes.push_back(code); // It is beyond Unicode.
  else
    codes.insert(codes.end(), parts.begin(), parts.begin() + count);
}

/// Sorts each run of combining marks by their classes. utf8proc's own sort takes quadratic time.
void orderMarks(CodePoints &codes) {
  const auto classOfMark = [](utf8proc_int32_t c) { return propertiesOf(c).combining_class; };
  for (auto begin = codes.begin(); begin != codes.end();) {
    const auto end = std::ranges::find(begin + 1, codes.end(), 0, classOfMark);
    if (!std::ranges::is_sorted(begin, end, {}, classOfMark)) {
      // Marks of one class keep their order.
      std::multimap<int, utf8proc_int32_t> marks;
      for (const utf8proc_int32_t mark : std::span(begin, end))
        marks.emplace(classOfMark(mark), mark);
      std::ranges::transform(marks, begin, [](const auto &entry) { return entry.second; });
    }
    begin = end;
  }
}

} // namespace

CharacterClass classOf(char32_t c) {
  static const auto ascii = [] {
    std::array<CharacterClass, 128> classes{};
    for (char32_t code = 0; code < classes.size(); ++code)
      classes[code] = lookUpClass(code);
    return classes;
  }();
  return c < ascii.size() ? ascii[c] : lookUpClass(c);
}

char32_t toLower(char32_t c) { return utf8proc_tolower(static_cast<utf8proc_int32_t>(c)); }

char32_t toUpper(char32_t c) {
  return c == U'ß' ? c : utf8proc_toupper(static_cast<utf8proc_int32_t>(c));
}

int digitValue(char32_t digit) {
  // Unicode lists each script's digits in order from zero, and some lists adjoin.
  char32_t first = digit;
  while (isDigit(first - 1))
    --first;
  return static_cast<int>((digit - first) % 10);
}

std::u32string normalise(Text text, NormalForm form) {
  const auto options = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | (form == NormalForm::Decomposed ? UTF8PROC_DECOMPOSE : UTF8PROC_COMPOSE) |
      (form == NormalForm::Compatible ? UTF8PROC_COMPAT : 0));
  CodePoints codes;
  codes.reserve(text.size());
  for (const char32_t c : text)
    appendDecomposed(c, options, codes);
  orderMarks(codes);

  // utf8proc drops the vowel U+11A7 after a Hangul syllable, so it begins a stretch of its own.
  std::u32string normal;
  for (auto begin = codes.begin(); begin != codes.end();) {
    const auto end = std::find(begin + 1, codes.end(), 0x11a7);
    normal.append(begin, begin + utf8proc_normalize_utf32(&*begin, end - begin, options));
    begin = end;
  }
  return normal;
}

bool isStyledForm(char32_t c) {
  switch (propertiesOf(c).decomp_type) {
  case UTF8PROC_DECOMP_TYPE_FONT:
  case UTF8PROC_DECOMP_TYPE_SUPER:
  case UTF8PROC_DECOMP_TYPE_SUB:
  case UTF8PROC_DECOMP_TYPE_CIRCLE:
  case UTF8PROC_DECOMP_TYPE_SQUARE:
    return true;
  default:
    return false;
  }
}

} // namespace heddle::runtime
