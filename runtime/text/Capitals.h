#pragma once

#include "runtime/support/Language.h"

#include <string>

/// A model has seen few sentences in capitals, and gets them in unfamiliar scraps of tokens.
namespace heddle::runtime {

/// Whether `sentence` has no letters but capitals, and more of them than a short acronym.
bool isAllCapitals(Text sentence);
/// One character for one, so atoms stay where they are.
std::u32string toSentenceCase(Text sentence, const Language &language);
std::u32string toCapitals(Text sentence, const Language &language);

} // namespace heddle::runtime
