#pragma once

#include "runtime/support/Unicode.h"

#include "runtime/support/Language.h"
#include <optional>
#include <string>

/// A tokenizer flattens fine typography, and cuts a sentence in capitals into scraps that a model
/// has seldom seen. These functions make both plain for the model, and undo that afterwards.
namespace heddle::runtime {

/// What says the same as `c` with less finesse, if anything does: ' for ’, or fi for ﬁ.
std::optional<std::u32string> plainForm(char32_t c);

/// Gives `translation` the ellipses and the no-break spaces of `source`, and joins the letters
/// that NFKC takes apart. A no-break space follows the word on either side that was carried over.
void restoreTypography(Text source, std::u32string &translation);

/// Whether `sentence` has no letters but capitals, and more of them than a short acronym.
bool isAllCapitals(Text sentence);
/// One character for one, so atoms stay where they are.
std::u32string toSentenceCase(Text sentence, const Language &language);
std::u32string toCapitals(Text sentence, const Language &language);

} // namespace heddle::runtime
