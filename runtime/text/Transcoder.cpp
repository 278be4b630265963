#include "runtime/text/Transcoder.h"

#include "runtime/core/Error.h"
#include "runtime/text/Utf8.h"

namespace heddle::runtime {
namespace {

using namespace std::string_view_literals;

/// No UTF-8 has this byte.
constexpr char illFormed = '\xff';
constexpr std::size_t telltaleBytes = 4;

/// Whether it begins with two Latin letters that have a zero byte each.
bool looksLikeUtf16(std::string_view start) {
  const auto zero = [&](int i) { return start[i] == '\0'; };
  return start.size() >= telltaleBytes && zero(0) != zero(1) && zero(0) == zero(2) &&
         zero(1) == zero(3);
}

bool isHighSurrogate(char32_t unit) { return unit >> 10 == 0xd800 >> 10; }
bool isLowSurrogate(char32_t unit) { return unit >> 10 == 0xdc00 >> 10; }

} // namespace

std::string_view Transcoder::feed(std::string_view bytes) {
  if (encoding == Encoding::Utf8)
    return bytes;
  held += bytes;
  detect(/*atEnd=*/false);
  return convertHeld();
}

std::string_view Transcoder::finish() {
  detect(/*atEnd=*/true);
  convertHeld();
  if (!std::exchange(held, {}).empty())
    converted += illFormed;
  return converted;
}

void Transcoder::detect(bool atEnd) {
  if (encoding != Encoding::Unknown)
    return;
  // A first line that is shorter than the telltale bytes has to be answered without them.
  const std::string_view start = std::string_view(held).substr(0, telltaleBytes);
  const std::size_t newline = start.find('\n');
  if (!atEnd && start.size() < telltaleBytes && newline == std::string_view::npos)
    return;

  if (start == "\xff\xfe\0\0"sv || start == "\0\0\xfe\xff"sv)
    throw Error("the text is UTF-32; convert it to UTF-8, as with: iconv -f UTF-32 -t UTF-8");
  if (start.starts_with("\xff\xfe"))
    encoding = Encoding::Utf16Little;
  else if (start.starts_with("\xfe\xff"))
    encoding = Encoding::Utf16Big;
  else if (newline == std::string_view::npos && looksLikeUtf16(start))
    throw Error("the text seems to be UTF-16 without a byte-order mark; convert it to UTF-8, as "
                "with: iconv -f UTF-16{} -t UTF-8",
                start[0] == '\0' ? "BE" : "LE");
  else
    encoding = Encoding::Utf8;
}

std::string_view Transcoder::convertHeld() {
  converted.clear();
  if (encoding == Encoding::Utf8)
    converted.swap(held);
  if (encoding == Encoding::Utf8 || encoding == Encoding::Unknown)
    return converted;

  const std::size_t highByte = encoding == Encoding::Utf16Little ? 1 : 0;
  const auto unitAt = [&](std::size_t i) -> char32_t {
    return static_cast<unsigned char>(held[i + highByte]) << 8 |
           static_cast<unsigned char>(held[i + 1 - highByte]);
  };
  std::size_t next = 0;
  for (; next + 2 <= held.size(); next += 2) {
    const char32_t unit = unitAt(next);
    if (isHighSurrogate(unit) && next + 4 > held.size())
      break;
    if (isHighSurrogate(unit) && isLowSurrogate(unitAt(next + 2))) {
      next += 2;
      appendUtf8(converted, 0x10000 + ((unit & 0x3ff) << 10) + (unitAt(next) & 0x3ff));
    } else if (isHighSurrogate(unit) || isLowSurrogate(unit)) {
      converted += illFormed;
    } else {
      appendUtf8(converted, unit);
    }
  }
  held.erase(0, next);
  return converted;
}

} // namespace heddle::runtime
