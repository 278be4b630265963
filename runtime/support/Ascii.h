// For the names and keywords of formats, in which only ASCII has a case.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace heddle::runtime {

inline bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

inline char toLowerAscii(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// `text` with its ASCII letters in lower case.
inline std::string lowerAscii(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), toLowerAscii);
  return lower;
}

} // namespace heddle::runtime
