#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// The letters of `language`, an ISO 639-1 code, that a program's tokenizer cannot write, with
/// spaces between them. Empty if it can write all, or if the language's alphabet is not known.
std::string missingLetters(std::string_view tokenizer, std::string_view language);

/// Those of them that a translator cannot write either, as it can a capital whose small letter the
/// tokenizer has.
std::string unwritableLetters(std::string_view tokenizer, std::string_view language);

} // namespace heddle
