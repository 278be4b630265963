// The blocks of Markdown that have text, and where that text is in the file.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

class CmarkParser;

struct MarkdownBlock {
  enum class Kind : std::uint8_t { Paragraph, Heading, Cell, Html, Definitions };

  /// Its lines, with LF between them and without their prefixes.
  [[nodiscard]] std::string contentIn(std::string_view file) const;
  /// The index of the line that has `offset` of the content.
  [[nodiscard]] std::size_t lineAt(std::size_t offset) const;
  /// Puts new content in the file, with the line endings and prefixes that the old had.
  [[nodiscard]] Edit replacement(std::string_view file, const Draft &draft) const;

  struct Line {
    /// In the file.
    Range range;
    /// Where it begins in the content.
    std::size_t offset = 0;
  };

  Kind kind;
  /// How many quotations, list items and footnotes it is in.
  int depth;
  std::vector<Line> lines;
  /// Whether its first characters could begin another kind of block. They cannot after "# " or "|".
  bool beginsLine = true;
  bool followsDefinition = false;
};

/// Gives `parser` the file from `begin` on. Throws MalformedDocument past a limit.
std::vector<MarkdownBlock> readBlocks(std::string_view file, std::size_t begin,
                                      CmarkParser &parser);

} // namespace heddle::runtime::markup
