#pragma once

#include "runtime/support/Unicode.h"

#include <optional>
#include <string>

/// A tokenizer flattens fine typography. These functions do so for it, and undo it afterwards.
namespace heddle::runtime {

/// What says the same as `c` with less finesse, if anything does: ' for ’, or fi for ﬁ.
std::optional<std::u32string> plainForm(char32_t c);

/// Gives `translation` the ellipses and the no-break spaces of `source`, and joins the letters
/// that NFKC takes apart. A no-break space follows the word on either side that was carried over.
void restoreTypography(Text source, std::u32string &translation);

} // namespace heddle::runtime
