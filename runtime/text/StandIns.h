#pragma once

#include "runtime/support/Unicode.h"

#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Gives a sentence's atoms names such as X1, which a model carries over like any other name, and
/// puts the atoms back where the names turn up.
class StandIns {
public:
  /// Ways to name them, to be tried in order.
  static constexpr int styles = 3;

  /// Whether `word` could be mistaken for a stand-in, and so must be protected itself.
  static bool looksLikeOne(Text word);

  /// `sentence` must outlive this.
  StandIns(Text sentence, int style);

  /// The sentence without atoms.
  [[nodiscard]] Text masked() const { return text; }
  /// `translation` with atoms for names. Nothing unless each name is there once, no other is, and
  /// markup and positional placeholders are still in order.
  [[nodiscard]] std::optional<std::u32string> restore(Text translation) const;

private:
  /// Atoms that share a name, because no word comes between them.
  struct Group {
    Text atoms;
    /// Whether a space was added on that side, to keep the name from a word that it touched.
    bool paddedLeft, paddedRight;
  };

  char32_t initial;
  std::vector<Group> groups;
  std::u32string text;
};

} // namespace heddle::runtime
