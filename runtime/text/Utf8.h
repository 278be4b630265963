#pragma once

#include <string>
#include <string_view>

namespace heddle::runtime {

/// Replaces NUL, and each byte that is not part of well-formed UTF-8, with U+FFFD. Returns whether
/// there was any.
bool repairUtf8(std::string &text);

/// Whether `text` has nothing but Unicode white space.
bool isBlank(std::string_view text);

} // namespace heddle::runtime
