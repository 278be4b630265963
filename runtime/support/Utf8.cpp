#include "runtime/support/Utf8.h"

#include "runtime/support/Unicode.h"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

namespace heddle::runtime {
namespace {

constexpr char32_t replacementCharacter = 0xfffd;

/// How many bytes one U+FFFD replaces at the start of `illFormed`: the most that further bytes
/// could complete to a character, or else one. utfcpp's own replacement takes more.
std::size_t maximalSubpart(std::string_view illFormed) {
  for (std::size_t length = std::min<std::size_t>(illFormed.size(), 3); length > 1; --length)
    if (utf8::find_invalid(std::string(illFormed.substr(0, length)) + "\x80\x80") > length)
      return length;
  return 1;
}

} // namespace

std::optional<std::string> findEncodingFault(std::string_view line) {
  if (line.find('\0') != std::string_view::npos)
    return "a NUL byte, as in a binary file or in UTF-16 without a byte order mark; save the text "
           "as UTF-8";
  if (const std::size_t index = utf8::find_invalid(line); index != std::string_view::npos)
    return fmt::format("invalid UTF-8 at byte {} (0x{:02X}); save the text as UTF-8, or convert "
                       "it, as with: iconv -f WINDOWS-1252 -t UTF-8",
                       index + 1, static_cast<unsigned char>(line[index]));
  return std::nullopt;
}

bool repairUtf8(std::string &text) {
  if (!findEncodingFault(text))
    return false;
  std::u32string codes = decodeUtf8(text);
  std::ranges::replace(codes, U'\0', replacementCharacter);
  text = encodeUtf8(codes);
  return true;
}

std::u32string decodeUtf8(std::string_view text) {
  std::u32string codes;
  codes.reserve(text.size());
  while (true) {
    const std::string_view sound = text.substr(0, utf8::find_invalid(text));
    utf8::unchecked::utf8to32(sound.begin(), sound.end(), std::back_inserter(codes));
    text.remove_prefix(sound.size());
    if (text.empty())
      return codes;
    codes += replacementCharacter;
    text.remove_prefix(maximalSubpart(text));
  }
}

void appendUtf8(std::string &text, char32_t code) {
  utf8::unchecked::append(code, std::back_inserter(text));
}

std::string encodeUtf8(std::u32string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  utf8::unchecked::utf32to8(text.begin(), text.end(), std::back_inserter(bytes));
  return bytes;
}

bool isBlank(std::string_view text) {
  for (auto next = text.begin(); next != text.end();) {
    // A character has at most four bytes, and an ill-formed one is no space.
    if (utf8::find_invalid(next, next + std::min<std::ptrdiff_t>(text.end() - next, 4)) == next ||
        !isSpace(utf8::unchecked::next(next)))
      return false;
  }
  return true;
}

} // namespace heddle::runtime
