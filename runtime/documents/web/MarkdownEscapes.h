// What keeps text from being read as Markdown's syntax.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

struct TextContext {
  bool followsSpace, precedesSpace;
  /// Whether to escape all that could be syntax, and not only what usually is.
  bool isStrict;
};

/// `text` has no control characters but tabs.
std::string escapeMarkdown(std::string_view text, const Spellings &spellings, TextContext context);

/// `quote` is the mark that ends the title.
std::string escapeTitle(std::string_view text, char quote);

/// Whether a line could underline a heading or the header of a table, or be a rule.
bool looksLikeRule(std::string_view line);
/// Whether a line could begin a block other than a paragraph.
bool beginsBlock(std::string_view line);
/// Whether a paragraph's beginning could be read as a definition, a task's box or an alert's kind.
bool beginsWithLabel(std::string_view paragraph);

} // namespace heddle::runtime::markup
