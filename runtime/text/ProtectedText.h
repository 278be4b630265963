#pragma once

#include "runtime/text/Escapes.h"
#include "runtime/text/Segment.h"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace heddle::runtime {

/// A stretch of a sentence, and what its translation should have in that place.
struct Substitution {
  std::size_t begin, end;
  std::u32string text;
};

/// A line in which each span that must reach the output untouched has shrunk to an atom: one code
/// beyond Unicode. No rule that reads the line can then look into a span, cut it or recase it.
/// Escapes are read too, so that the rules and the model see the characters that they stand for.
class ProtectedText {
public:
  /// Whether the model can read a word, or a character that is no part of one.
  using Readable = std::function<bool(Text)>;

  /// The `known` spans, which count code points, become atoms whatever they hold. No atom
  /// reaches across an empty one.
  ProtectedText(Text line, const Readable &isReadable, std::span<const Span> known = {});
  /// A `sentence` of `line` by itself, with an atom for each of `substitutions`, which are in
  /// order.
  ProtectedText(const ProtectedText &line, Text sentence,
                std::span<const Substitution> substitutions);

  [[nodiscard]] Text text() const { return shrunk; }
  /// The UTF-8 of a translation, with each atom as its span, and escaped as the line was.
  [[nodiscard]] std::string expand(Text translation) const;
  /// The UTF-8 of `part`, a view into `text()`, exactly as the line has it.
  [[nodiscard]] std::string copy(Text part) const;
  [[nodiscard]] Text spanOf(char32_t atom) const;
  /// Where in the line `text()[index]` begins, and the reverse.
  [[nodiscard]] std::size_t offsetOf(std::size_t index) const {
    return escapes->offsetOf(origins[index]);
  }
  [[nodiscard]] std::size_t indexAt(std::size_t offset) const {
    return std::ranges::lower_bound(origins, escapes->indexAt(offset)) - origins.begin();
  }
  /// Changes what `atom` expands to.
  void respell(char32_t atom, std::u32string span);
  /// Changes the kind of the atom `text()[index]`.
  void reclassify(std::size_t index, SpanKind kind);

private:
  void appendAtom(SpanKind kind, Text span, std::size_t origin);

  std::shared_ptr<const Escapes> escapes;
  std::u32string shrunk;
  /// For each character of `shrunk`, its index in `escapes->plain()`; and then the end.
  std::vector<std::uint32_t> origins;
  std::vector<std::u32string> spans;
};

/// An atom is its kind, followed by this many bits for its index.
constexpr int atomIndexBits = 24;

inline SpanKind kindOf(char32_t c) { return static_cast<SpanKind>(c >> atomIndexBits); }
inline bool isAtom(char32_t c) { return kindOf(c) != SpanKind::None; }

} // namespace heddle::runtime
