// What HTML and Markdown share: a stretch of source as tokens, the units among those, and drafts
// that are put together from copied and translated parts.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/documents/Edits.h"
#include "runtime/support/Ascii.h"

#include <algorithm>
#include <map>

namespace heddle::runtime::markup {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view whiteSpace = " \t\n\r\f";

using Translations = std::span<const std::optional<Translation>>;
/// The line of the file that has a given offset of a passage.
using LineFinder = std::function<std::int64_t(std::size_t)>;

/// Offsets from `begin` up to `end`.
struct Range {
  std::size_t begin = 0, end = 0;

  [[nodiscard]] std::string_view of(std::string_view text) const {
    return text.substr(begin, end - begin);
  }
};

/// What the elements around a token say about translating it.
struct Scope {
  bool isAllowed = true, isInSourceLanguage = true, isCode = false;

  [[nodiscard]] bool translatesAttributes() const { return isAllowed && isInSourceLanguage; }
  [[nodiscard]] bool translatesText() const { return translatesAttributes() && !isCode; }
};

/// What a token is in its file.
enum class Syntax : std::uint8_t {
  Text,
  Space,
  StartTag,
  EndTag,
  /// A comment, a code span, the contents of a script, and all else that is only ever copied.
  Verbatim,
  // The rest are Markdown's. Each of the first four comes as a pair of tokens.
  Emphasis,
  Link,
  Image,
  /// The end of a link or an image whose text is also its label, as in "[text]" and "[text][]".
  Shortcut,
  /// A bare address, a formula or an emoji, which is only recognised if its neighbours allow it.
  Extension,
  SoftBreak,
  HardBreak,
};

/// What a token is to a sentence. Most are the kinds of Piece. No unit reaches across a boundary.
enum class Role : std::uint8_t { Text, Space, Opening, Closing, Atom, Anchor, Break, Boundary };

struct Token {
  Syntax syntax;
  Role role;
  Range range;
  /// Decoded text, or a tag's name in lower case.
  std::string text = {};
  /// The index of the other end of a pair. A pair whose ends are atoms or anchors is one piece,
  /// with all that is between them.
  std::size_t partner = nowhere;
  Scope scope = {};
  /// Whether it is a start tag that needs no end tag.
  bool isEmptyElement = false;
  /// Whether it begins a pair that may well be an entry of a menu, as a link may.
  bool standsAlone = false;
};

/// The tokens that make a unit.
struct Run {
  Range tokens;
  std::size_t unit = 0;
};

/// A unit inside a token: an attribute's value, or the title of a link in Markdown.
struct QuotedValue {
  /// Inside the quotation marks.
  Range range;
  /// The closing mark, or NUL if there is none.
  char quote;
  bool isAttribute;
  Phrase source;
  std::size_t unit = 0;
};

/// How a source spells characters other than as themselves, as "&nbsp;" does.
using Spellings = std::map<char32_t, std::string>;

/// A whole file of HTML, or a block of Markdown without the prefixes of its lines.
struct Passage {
  std::string source;
  std::vector<Token> tokens = {};
  /// In the order of their first tokens. An image's run lies inside the run around the image.
  std::vector<Run> runs = {};
  std::vector<QuotedValue> values = {};
  /// What changes inside tokens once the document is translated, such as a language's tag.
  std::vector<Edit> consequences = {};
  /// The targets of links within the page, after their "#".
  std::vector<Range> fragments = {};
  Spellings spellings = {};

  /// Adds text, as part of the last token if that is of the same kind.
  void addText(Range range, std::string_view text);
  /// The last token of the piece that begins at token `first`.
  [[nodiscard]] std::size_t endOfPiece(std::size_t first) const;
  /// Finds the runs from the tokens' roles, and adds a unit for each run and each value.
  void addUnits(std::vector<TextUnit> &units, const LineFinder &lineAt);
};

/// New source for a passage.
struct Draft {
  std::string text = {};
  /// For each line feed of the text, where the passage has it. That tells the next line's prefix.
  std::vector<std::size_t> lineFeeds = {};
};

/// Copies parts of a passage, with the changes inside its tokens.
class Copier {
public:
  Copier(std::string_view source, std::vector<Edit> edits);

  [[nodiscard]] bool changesAnything() const { return !edits.empty(); }
  void copy(Range range, Draft &draft) const;

private:
  std::string_view source;
  std::vector<Edit> edits;
};

inline bool isAsciiLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
inline bool isAsciiDigit(char c) { return c >= '0' && c <= '9'; }
inline bool isAsciiAlphanumeric(char c) { return isAsciiLetter(c) || isAsciiDigit(c); }
inline bool isAmong(char c, std::string_view set) { return set.find(c) != nowhere; }
/// Whether no file should have it in its text. Tabs and line endings are among these.
inline bool isControl(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0xfffe || c == 0xffff;
}

/// The byte at `offset`, or NUL outside the text.
inline char byteAt(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}
/// The first offset from `from` on whose byte is in `set`, or else the end of the text.
inline std::size_t skipTo(std::string_view text, std::size_t from, std::string_view set) {
  return std::min(text.find_first_of(set, from), text.size());
}
/// Likewise, the first whose byte is not.
inline std::size_t skipOver(std::string_view text, std::size_t from, std::string_view set) {
  return std::min(text.find_first_not_of(set, from), text.size());
}

Range trim(std::string_view text, Range range);
/// Whether `word` is in a list of words with a space between each two.
bool isListed(std::string_view word, std::string_view list);
std::size_t countLetters(std::string_view text);

[[noreturn]] void refuseNesting(std::int64_t line);

} // namespace heddle::runtime::markup
