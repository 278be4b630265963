#pragma once

#include "runtime/text/Unicode.h"

#include <functional>
#include <string>
#include <vector>

namespace heddle::runtime {

enum class SpanKind : std::uint8_t {
  /// Not a protected span.
  None,
  /// Takes a word's part in its sentence: an address, a placeholder.
  Verbatim,
  /// A word with a character that the model cannot read.
  Foreign,
  /// Such a character outside any word.
  Sign,
  Emoji,
  Markup,
};

/// A line in which each span that must reach the output untouched has shrunk to an atom: one code
/// beyond Unicode. No rule that reads the line can then look into a span, cut it or recase it.
class ProtectedText {
public:
  /// Whether the model can read a word, or a character that is no part of one.
  using Readable = std::function<bool(Text)>;

  ProtectedText(Text line, const Readable &isReadable);

  [[nodiscard]] Text text() const { return shrunk; }
  /// The UTF-8 of `text`, with each atom in it as its span.
  [[nodiscard]] std::string expand(Text text) const;
  [[nodiscard]] Text spanOf(char32_t atom) const;

private:
  std::u32string shrunk;
  std::vector<std::u32string> spans;
};

/// An atom is its kind, followed by this many bits for its index.
constexpr int atomIndexBits = 24;

inline SpanKind kindOf(char32_t c) { return static_cast<SpanKind>(c >> atomIndexBits); }
inline bool isAtom(char32_t c) { return kindOf(c) != SpanKind::None; }

} // namespace heddle::runtime
