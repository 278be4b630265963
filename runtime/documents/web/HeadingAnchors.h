// GitHub makes a heading's anchor from its text, so a link to it must change with that text.
#pragma once

#include "runtime/documents/web/Passage.h"

#include <unordered_map>

namespace heddle::runtime::markup {

class HeadingAnchors {
public:
  /// Notes the headings in a block's source and in its translation. Blocks come in the order of the
  /// file. Unless all of the block is a heading, they are its elements from h1 to h6.
  void add(const Passage &source, const Passage &target, bool isHeading);

  /// The edits that lead the links of a passage to the translated headings.
  [[nodiscard]] std::vector<Edit> editsFor(const Passage &passage) const;

private:
  /// How many headings have had each anchor.
  std::unordered_map<std::string, int> sourceCounts, targetCounts;
  std::unordered_map<std::string, std::string> translated;
};

} // namespace heddle::runtime::markup
