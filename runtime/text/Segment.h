#pragma once

#include <cstddef>
#include <cstdint>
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
};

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
};

} // namespace heddle::runtime
