#include "runtime/text/Utf8.h"

#include "runtime/text/Unicode.h"

#include <bit>
#include <utility>

namespace heddle::runtime {
namespace {

struct Character {
  char32_t code = 0xfffd;
  std::size_t bytes = 1;
  bool wellFormed = false;
};

/// The least and the greatest byte that may follow `previous` in a character. The narrow ranges
/// keep out overlong forms, surrogates and whatever is beyond U+10FFFF.
std::pair<unsigned, unsigned> rangeAfter(unsigned char previous) {
  const unsigned least = previous == 0xe0 ? 0xa0 : previous == 0xf0 ? 0x90 : 0x80;
  const unsigned greatest = previous == 0xed ? 0x9f : previous == 0xf4 ? 0x8f : 0xbf;
  return {least, greatest};
}

/// The first character of `text`, which is not empty. An ill-formed one is Unicode's maximal
/// subpart: the longest prefix that a well-formed character could have, or else one byte.
Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80)
    return {.code = lead, .wellFormed = true};
  if (lead < 0xc2 || lead > 0xf4)
    return {};

  const std::size_t bytes = std::countl_one(lead);
  char32_t code = lead & (0x7fU >> bytes);
  for (std::size_t index = 1; index < bytes; ++index) {
    const auto [least, greatest] = rangeAfter(text[index - 1]);
    const unsigned byte = index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
    if (byte < least || byte > greatest)
      return {.bytes = index};
    code = (code << 6) | (byte & 0x3fU);
  }
  return {.code = code, .bytes = bytes, .wellFormed = true};
}

} // namespace

bool repairUtf8(std::string &text) {
  std::string repaired;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, bytes, wellFormed] = firstCharacter(rest);
    repaired += wellFormed && code != 0 ? rest.substr(0, bytes) : "\ufffd";
    rest.remove_prefix(bytes);
  }
  text.swap(repaired);
  return text != repaired;
}

std::u32string decodeUtf8(std::string_view text) {
  std::u32string codes;
  codes.reserve(text.size());
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    codes += character.code;
    text.remove_prefix(character.bytes);
  }
  return codes;
}

void appendUtf8(std::string &text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80U >> following) | (code >> (6 * following)));
  while (following-- > 0)
    text += static_cast<char>(0x80 | ((code >> (6 * following)) & 0x3f));
}

std::string encodeUtf8(std::u32string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (const char32_t code : text)
    appendUtf8(bytes, code);
  return bytes;
}

bool isBlank(std::string_view text) {
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    if (!isSpace(character.code))
      return false;
    text.remove_prefix(character.bytes);
  }
  return true;
}

} // namespace heddle::runtime
