#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace heddle::runtime {

/// The kinds of text that reach a translation untouched.
enum class SpanKind : std::uint8_t {
  /// Not a protected span.
  None,
  /// Takes a word's part in its sentence: an address, a placeholder.
  Verbatim,
  /// A placeholder that gets its value by its position, and so keeps its order among its kind.
  Positional,
  /// A word with a character that the model cannot read.
  Foreign,
  /// Such a character outside any word, or a rule.
  Sign,
  Emoji,
  /// Keeps its order among other markup, and stays outside a sentence that it is at the edge of.
  Markup,
  /// A placeholder for a number, which the model is given as one so that the grammar fits.
  Count,

  // The rest are marks, which are taken out of a sentence and put into its translation.
  /// The two ends of markup around some words.
  Opening,
  Closing,
  /// Stays beside the word that it touches.
  Anchor,
  /// Stands in the place of a space, where a layout breaks a sentence.
  Break,
  /// The sign before the letter that is a label's key, as in "&File".
  Accelerator,
};

inline bool isMarkKind(SpanKind kind) { return kind >= SpanKind::Opening; }

/// Unicode leaves these noncharacters to a program's own use. They mark places in a text on its way
/// through translation, so no model may write one.
inline bool isMarker(char32_t c) { return c >= 0xfdd0 && c <= 0xfdef; }

/// A stretch of a text, from the offset `begin` up to `end`.
struct Span {
  std::size_t begin, end;
  SpanKind kind;
};

/// A unit of text to translate: a line, or what a document has in one place.
struct Segment {
  /// UTF-8.
  std::string_view text;
  /// Those that its owner knows of, in bytes and in order. The rules for raw text find others.
  std::span<const Span> spans = {};
  /// If it is one plural form of a message, a number that takes that form.
  std::optional<std::int64_t> count = {};
  /// Whether it may have an accelerator.
  bool mayBeLabel = true;
};

} // namespace heddle::runtime
