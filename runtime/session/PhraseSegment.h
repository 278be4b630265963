#pragma once

#include "runtime/documents/Document.h"
#include "runtime/text/Segment.h"

namespace heddle::runtime {

/// A document's phrase as a segment. Each piece that is no text becomes a span that holds its
/// number between two markers, and so can be told from any text in the translation.
class PhraseSegment {
public:
  explicit PhraseSegment(const Phrase &phrase);

  /// Phrases that have the same one have the same translation, but for the spelling of their
  /// pieces.
  [[nodiscard]] std::string identity() const;
  /// The phrase for a translation of `text`; or nothing unless that has each piece once, well
  /// nested.
  [[nodiscard]] std::optional<Phrase> read(std::string_view translation) const;

  std::string text;
  std::vector<Span> spans;

private:
  void add(Piece piece, SpanKind kind);

  /// By their numbers.
  Phrase pieces;
};

/// The phrase for a memory's `target`, which spells the pieces of `source`; or nothing unless it
/// has each once, well nested. A break that is spelled as white space cannot be found.
std::optional<Phrase> findPieces(std::string_view target, const Phrase &source);

} // namespace heddle::runtime
