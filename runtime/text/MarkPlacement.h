// Puts the marks that were taken out of a line back, into one part of it at a time.
#pragma once

#include "runtime/text/PairPlacement.h"
#include "runtime/text/ProtectedText.h"

namespace heddle::runtime {

/// The marks of one part of a line.
class PartMarks {
public:
  /// `part` is a view into `line.text()`, which was made of `marked.text`. All must outlive this.
  PartMarks(const MarkedLine &marked, const ProtectedText &line, Text part);

  [[nodiscard]] bool empty() const { return marks.empty(); }
  /// Whether there is markup between its words, which only their links to the translation can
  /// place.
  [[nodiscard]] bool needsLinks() const;

  /// The part as it was.
  [[nodiscard]] std::string copy() const;

  struct Placement {
    std::string text;
    /// Whether a pair is empty, as the translation has too few words.
    bool lostWords;
  };
  /// `translation`, with its atoms expanded and the marks in their places. `attention` may be null.
  [[nodiscard]] Placement place(Text translation, const AttentionMap *attention) const;

private:
  const ProtectedText &line;
  Text part;
  std::vector<PlacedMark> marks;
};

} // namespace heddle::runtime
