// The inlines of Markdown as tokens.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

class CmarkParser;

/// Gives a passage tokens that cover all of its source, and finds its titles and its links within
/// the page. Tags are boundaries until they get their roles. Returns false if the markup is nested
/// too deeply, or if so much of it is left open that cmark-gfm would take quadratic time.
[[nodiscard]] bool readInlines(Passage &passage, const CmarkParser &parser);

/// Finds the titles and the links within the page in a passage of link reference definitions.
void readDefinitions(Passage &passage);

} // namespace heddle::runtime::markup
