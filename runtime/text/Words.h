#pragma once

#include "runtime/support/Unicode.h"

#include <vector>

namespace heddle::runtime {

/// A stretch of a text, from the index `begin` up to `end`.
struct Range {
  std::size_t begin = 0, end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] Text in(Text text) const { return text.substr(begin, end - begin); }
};

/// The words of `text`, in order. An atom is a word, and so is each mark of punctuation, and each
/// letter of a script without spaces. A number keeps its separators.
std::vector<Range> findWords(Text text);

/// Whether a word that begins with `c` is punctuation.
bool isPunctuation(char32_t c);

} // namespace heddle::runtime
