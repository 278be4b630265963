// What the elements and attributes of HTML mean for a translation, in a page or in Markdown.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

/// Gives partners to the tags that are well nested with each other and with Markdown's pairs.
void pairTags(Passage &passage);

/// Gives the tokens their roles, and finds the attributes to translate or change. The tokens must
/// have their partners and scopes.
void readElements(Passage &passage, std::string_view targetLanguage);

/// How new text is written.
struct HtmlStyle {
  /// Whether every other character must be a reference.
  bool isAsciiOnly = false;
};

/// The edits inside tokens: the translated attributes, and the passage's consequences.
std::vector<Edit> attributeEdits(const Passage &passage, Translations translations,
                                 HtmlStyle style);

Draft writeHtml(const Passage &passage, Translations translations, const Copier &copier,
                HtmlStyle style);

} // namespace heddle::runtime::markup
