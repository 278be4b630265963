#pragma once

#include "runtime/support/Language.h"

#include <vector>

/// Finds what there is to translate in a ProtectedText. Each function gives parts of its argument,
/// in order, and all that lies around them is to be copied.
namespace heddle::runtime {

/// The sentences that have words, without the spaces, bullets, emoji and markup at their edges, or
/// the marks that enclose them. None reaches across a tab, a CR or another separator.
std::vector<Text> findSentences(Text line, const Language &language);

/// The same, but all that is between two separators is taken for one sentence.
std::vector<Text> findFields(Text line);

/// The two halves of `sentence`, cut where it does the least harm; or one, if the other has no
/// words; or none, if there is nowhere to cut.
std::vector<Text> halve(Text sentence, const Language &language);

/// The words between the atoms of `sentence`.
std::vector<Text> betweenAtoms(Text sentence);

struct InnerStops {
  std::size_t all = 0;
  /// Those that belong to no abbreviation or ellipsis.
  std::size_t full = 0;
};

/// How often a full stop or the like is followed by more text.
InnerStops countInnerStops(Text text, const Language &language);

} // namespace heddle::runtime
