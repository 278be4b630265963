#pragma once

#include "runtime/support/Language.h"

namespace heddle::runtime {

enum class Length : std::uint8_t {
  Plausible,
  /// Short for its source, which is itself so short that this may be right: "Danke."
  Curt,
  /// Something has been left out.
  TooShort,
  /// Something has been repeated or made up.
  TooLong,
};

/// Compares characters, since a vocabulary that favours one language distorts counts of tokens.
Length judgeLength(Text source, Text translation, const Language &sourceLanguage);

/// How many times as long as it is `translation` could be before it is too long.
double roomToGrow(Text source, Text translation);

/// Whether `translation` has nearly all of the words of `source` that are no names.
bool isEcho(Text source, Text translation);

} // namespace heddle::runtime
