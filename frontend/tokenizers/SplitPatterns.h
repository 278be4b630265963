// The patterns of a tokenizer.json, which are written for Oniguruma, in the syntax of PCRE2.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// The pattern that matches `text` and nothing else.
std::u32string literalPattern(std::string_view text);

/// The pattern that means to PCRE2 what `pattern` means to Oniguruma. Throws Error if it is
/// malformed, or has a construct that the two read differently and that this does not translate.
std::u32string translatePattern(std::string_view pattern);

} // namespace heddle
