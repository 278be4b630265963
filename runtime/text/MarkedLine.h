#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/text/Segment.h"

#include <span>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Markup that has been taken out of a line, to be put into its translation.
struct Mark {
  /// One for which `isMarkKind` holds.
  SpanKind kind;
  /// It comes before this character of the clean line. A Break stands in that character's place.
  std::size_t offset;
  std::string spelling;
  /// Whether it goes with the text before it, where one sentence ends and other text begins.
  bool leansLeft = false;
};

/// A line without its markup, so that the model and every rule see plain sentences.
struct MarkedLine {
  /// `spans` are those of `findMarkup`. Unless the model `canAlign` words, pairs stay in the line
  /// as Markup, and so get stand-ins.
  MarkedLine(Text line, std::span<const Span> spans, bool canAlign);

  /// The marks of the characters from `begin` up to `end`. Stretches that make up the line have
  /// each mark once.
  [[nodiscard]] std::span<const Mark> marksOf(std::size_t begin, std::size_t end) const;

  std::u32string text;
  /// The spans that are still in `text`, and an empty one at each mark, so that no atom holds one.
  std::vector<Span> atoms;
  std::vector<Mark> marks;

private:
  void takeOut(SpanKind kind, Text spelling);
  [[nodiscard]] std::size_t marksBefore(std::size_t offset) const;
};

} // namespace heddle::runtime
