// A language model that is asked for a translation may chat instead. These rules find the
// translation in its reply, or find that there is none. Each takes the sentence that the model was
// given, since nothing counts as chat that the sentence itself could have brought about.
#pragma once

#include "runtime/support/Language.h"

#include <string>

namespace heddle::runtime {

struct Reply {
  /// It has no line break.
  std::u32string translation;
  /// Whether there were words before or after it.
  bool hadCommentary = false;
  /// Whether a line break ended it, so that it is whole even if the reply was cut off.
  bool endsAtLineBreak = false;
};

/// Takes away an introduction, notes, further lines, and quotation marks around the whole.
Reply readReply(Text source, Text reply, const LanguagePair &pair);

/// Whether `translation` speaks of translating, or is in English when it should not be.
bool isChat(Text source, Text translation, const LanguagePair &pair);

/// Whether `source` is a question and `translation` is none, and so may be its answer.
bool answersQuestion(Text source, Text translation, const Language &target);

/// Whether `translation` is `source` again, and that is more than a name.
bool isVerbatim(Text source, Text translation);

} // namespace heddle::runtime
