#pragma once

#include "runtime/support/Utf8.h"

#include <string>
#include <string_view>

namespace heddle::runtime {

/// Makes any bytes safe as the text of an XML element or attribute, as in an SVG picture. What XML
/// cannot hold becomes U+FFFD: control characters, U+FFFE, U+FFFF and ill-formed UTF-8.
inline std::string escapeXml(std::string_view text) {
  std::string xml;
  for (const char32_t c : decodeUtf8(text)) {
    if (std::u32string_view(U"<>&'\"").find(c) != std::u32string_view::npos)
      xml += "&#" + std::to_string(static_cast<int>(c)) + ';';
    else
      appendUtf8(xml, c < U' ' || c == 0xfffe || c == 0xffff ? U'\ufffd' : c);
  }
  return xml;
}

} // namespace heddle::runtime
