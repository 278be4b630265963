// Makes sure that the breaks of a translation leave no line of a subtitle empty.
#pragma once

#include "runtime/documents/Document.h"

namespace heddle::runtime {

/// The ids of the two kinds of Break in a subtitle.
constexpr std::size_t lineBreakId = 0, cueBreakId = 1;

/// `target` with words before, between and after its breaks, and with no control character. Breaks
/// that are not so placed are placed again, to share out the words as they do those of `source`. If
/// the words are too few, the line breaks are dropped, and then the last breaks between cues. The
/// result is empty if there are no words.
Phrase settleBreaks(const Phrase &source, const Phrase &target);

} // namespace heddle::runtime
