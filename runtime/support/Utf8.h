#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Why `line` is not text that heddle reads, with the remedy; or nothing if it is UTF-8 without
/// NUL.
std::optional<std::string> findEncodingFault(std::string_view line);

/// Replaces NUL, each stray byte and each character that is cut short with one U+FFFD, as Unicode
/// recommends and transformers does. Returns whether there was any.
bool repairUtf8(std::string &text);

/// The code points of `text`, with U+FFFD for each stray byte and each character cut short.
std::u32string decodeUtf8(std::string_view text);
void appendUtf8(std::string &text, char32_t code);
std::string encodeUtf8(std::u32string_view text);

/// Whether `text` has nothing but Unicode white space.
bool isBlank(std::string_view text);

} // namespace heddle::runtime
