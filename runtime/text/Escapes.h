#pragma once

#include "runtime/support/Unicode.h"

#include <map>
#include <string>
#include <vector>

namespace heddle::runtime {

/// A line from a web page or a program may spell an ordinary character as an escape: Don&#39;t,
/// doesn\'t, caf&eacute;, hos&shy;pital. The model must read the character, and the translation
/// must spell it as the source did.
///
/// Escapes for the syntax itself, such as &amp; and \n, are not read. They stay protected spans.
class Escapes {
public:
  explicit Escapes(Text line);

  /// The line with a character for each escape.
  [[nodiscard]] Text plain() const { return decoded; }
  /// How the line spells `plain()` from `begin` to `end`.
  [[nodiscard]] Text original(std::size_t begin, std::size_t end) const;
  /// The index in `plain()` of the first character that begins at `offset` in the line, or later.
  [[nodiscard]] std::size_t indexAt(std::size_t offset) const {
    return std::ranges::lower_bound(offsets, offset) - offsets.begin();
  }
  [[nodiscard]] std::size_t offsetOf(std::size_t index) const { return offsets[index]; }
  /// The escape for character `index` of a translation, or nothing if it is to be written as it is.
  [[nodiscard]] Text escapeFor(Text translation, std::size_t index) const;

private:
  struct Spelling {
    std::u32string escape;
    /// The line has the character unescaped as well, as the quotation mark of 'Don\'t'.
    bool onlyInWords;
  };

  std::u32string line, decoded;
  /// Where each character of `decoded` begins in `line`, and then the end.
  std::vector<std::uint32_t> offsets;
  std::map<char32_t, Spelling> spellings;
};

} // namespace heddle::runtime
