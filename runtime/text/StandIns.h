#pragma once

#include "runtime/support/Unicode.h"

#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Gives a sentence's atoms names such as X1, which a model carries over like any other name, and
/// puts the atoms back where the names turn up. In the first style, a count's name is a number.
class StandIns {
public:
  /// Ways to name them, to be tried in order.
  static constexpr int styles = 3;

  /// Whether `word` could be mistaken for a stand-in, and so must be protected itself.
  static bool looksLikeOne(Text word);

  /// `sentence` must outlive this. `count` is the number for its first count, if that matters.
  StandIns(Text sentence, int style, std::optional<std::int64_t> count = {});

  /// The sentence without atoms.
  [[nodiscard]] Text masked() const { return text; }
  /// `translation` with atoms for names. Nothing unless each name is there once, no other is, and
  /// markup and positional placeholders are still in order.
  [[nodiscard]] std::optional<std::u32string> restore(Text translation) const;

private:
  /// Atoms that share a name, because no word comes between them.
  struct Group {
    Text atoms;
    std::u32string name;
    /// Whether a space was added on that side, to keep the name from a word that it touched.
    bool paddedLeft, paddedRight;
  };

  /// The length of what could be a name at `index` of `translation`, or 0.
  [[nodiscard]] std::size_t nameAt(Text translation, std::size_t index) const;

  char32_t initial;
  std::vector<Group> groups;
  std::u32string text;
};

} // namespace heddle::runtime
