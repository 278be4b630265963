#include "runtime/text/Utf8.h"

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

bool isSpace(char32_t code) {
  constexpr std::u32string_view others = U"\t\n\v\f\r \x85\xa0\x1680\x2028\x2029\x202f\x205f\x3000";
  return (code >= 0x2000 && code <= 0x200a) || others.find(code) != std::u32string_view::npos;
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
