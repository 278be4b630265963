// Writes translations as Markdown that has the structure of their source.
#pragma once

#include "runtime/documents/web/MarkdownBlocks.h"

namespace heddle::runtime::markup {

/// The edits for the translated titles of links.
std::vector<Edit> titleEdits(const Passage &passage, Translations translations);

/// New content for a paragraph, a heading or a cell. It is first written as plainly as can be, and
/// then with more care wherever `parser` reads it otherwise. Gives nothing if no spelling will do.
std::optional<Draft> writeInlines(const MarkdownBlock &block, const Passage &passage,
                                  Translations translations, const Copier &copier,
                                  const CmarkParser &parser);

} // namespace heddle::runtime::markup
