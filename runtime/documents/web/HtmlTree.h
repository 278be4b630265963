// What gumbo tells about HTML: which elements a token is in, and what a reference stands for.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

struct PlacedToken {
  Token *token;
  /// What the token's range refers to.
  std::string_view source;
  std::int64_t line;
};

/// Gives each text and start tag the scope that it has in the tree that a browser would build,
/// with its implied, misnested and reopened elements. `language` is the source language, or empty.
/// Throws MalformedDocument if the tree is too deep.
void markScopes(std::span<const PlacedToken> tokens, Scope outer, std::string_view language);

/// Warns of each element that keeps text from being translated, perhaps against its author's will.
void warnOfKeptText(std::span<const PlacedToken> tokens, std::vector<FormatWarning> &warnings);

/// Decodes character references. Each takes a parse of its own, so it remembers those of one text.
class ReferenceDecoder {
public:
  explicit ReferenceDecoder(bool isInAttribute) : isInAttribute(isInAttribute) {}

  /// `reference` is "&", then a name or a number, and perhaps ";". It must outlive the decoder.
  std::string decode(std::string_view reference);

private:
  bool isInAttribute;
  std::map<std::string_view, std::string> known;
};

bool isStandardElement(std::string_view name);

} // namespace heddle::runtime::markup
