#include "runtime/text/Utf8.h"

#include "runtime/text/Unicode.h"

#include <array>
#include <bit>
#include <optional>

namespace heddle::runtime {
namespace {

struct Character {
  char32_t code;
  std::size_t bytes;
};

/// The first character of `text`, which is not empty, if it is well formed.
std::optional<Character> firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t bytes = std::countl_one(lead);
  if (bytes == 0)
    return Character{.code = lead, .bytes = 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size())
    return std::nullopt;

  char32_t code = lead & (0x7fU >> bytes);
  for (const unsigned char byte : text.substr(1, bytes - 1)) {
    if (std::countl_one(byte) != 1)
      return std::nullopt;
    code = (code << 6) | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 3> smallest = {0x80, 0x800, 0x10000};
  const bool overlong = code < smallest[bytes - 2];
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (overlong || surrogate || code > 0x10ffff)
    return std::nullopt;
  return Character{.code = code, .bytes = bytes};
}

} // namespace

bool repairUtf8(std::string &text) {
  std::string repaired;
  for (std::string_view rest = text; !rest.empty();) {
    const auto character = firstCharacter(rest);
    const bool sound = character && character->code != 0;
    const std::size_t bytes = sound ? character->bytes : 1;
    repaired += sound ? rest.substr(0, bytes) : "\ufffd";
    rest.remove_prefix(bytes);
  }
  text.swap(repaired);
  return text != repaired;
}

std::u32string decodeUtf8(std::string_view text) {
  std::u32string codes;
  codes.reserve(text.size());
  while (!text.empty()) {
    const auto [code, bytes] = firstCharacter(text).value_or(Character{.code = 0xfffd, .bytes = 1});
    codes += code;
    text.remove_prefix(bytes);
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
    const auto character = firstCharacter(text);
    if (!character || !isSpace(character->code))
      return false;
    text.remove_prefix(character->bytes);
  }
  return true;
}

} // namespace heddle::runtime
