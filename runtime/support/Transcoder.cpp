#include "runtime/support/Transcoder.h"

#include <utf8cpp/utf8.h>

#include <array>
#include <utility>

namespace heddle::runtime {

std::string_view Transcoder::feed(std::string_view bytes) {
  if (encoding == Encoding::Utf8)
    return bytes;
  held += bytes;
  converted.clear();
  if (encoding == Encoding::Unknown) {
    if (held.empty() || held == "\xff" || held == "\xfe")
      return converted;
    encoding = held.starts_with("\xff\xfe")   ? Encoding::Utf16Little
               : held.starts_with("\xfe\xff") ? Encoding::Utf16Big
                                              : Encoding::Utf8;
  }
  if (encoding == Encoding::Utf8)
    converted.swap(held);
  else
    convertUtf16();
  return converted;
}

std::string_view Transcoder::finish() {
  // Half a character is left, for which a byte stands that no UTF-8 has.
  return std::exchange(held, {}).empty() ? "" : "\xff";
}

void Transcoder::convertUtf16() {
  const std::size_t high = encoding == Encoding::Utf16Little ? 1 : 0;
  const auto unitAt = [&](std::size_t i) -> char16_t {
    return static_cast<unsigned char>(held[i + high]) << 8 |
           static_cast<unsigned char>(held[i + 1 - high]);
  };
  std::size_t next = 0;
  for (; next + 2 <= held.size(); next += 2) {
    const bool leads = (unitAt(next) & 0xfc00) == 0xd800;
    if (leads && next + 4 > held.size())
      break;
    if (leads && (unitAt(next + 2) & 0xfc00) == 0xdc00) {
      const std::array pair{unitAt(next), unitAt(next + 2)};
      utf8::unchecked::utf16to8(pair.begin(), pair.end(), std::back_inserter(converted));
      next += 2;
    } else { // A lone surrogate comes out as ill-formed UTF-8.
      utf8::unchecked::append(unitAt(next), std::back_inserter(converted));
    }
  }
  held.erase(0, next);
}

} // namespace heddle::runtime
