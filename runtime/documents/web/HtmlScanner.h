// Finds where the tags, attributes and texts of HTML are, by the rules of its standard's tokenizer.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

/// The elements whose contents are not HTML.
constexpr std::string_view rawElements =
    "iframe noembed noframes plaintext script style textarea xmp";
constexpr std::string_view foreignElements = "math svg";

/// Gives a passage tokens that cover all of its source. Tags are boundaries until they get their
/// roles.
void scanHtml(Passage &passage);

/// The token for the one tag, comment or declaration that is at `range`.
Token scanHtmlToken(std::string_view source, Range range);

/// The attributes of a start tag.
class Attributes {
public:
  struct Attribute {
    std::string name;
    /// Inside the quotation marks.
    Range value;
    /// NUL if the value has none.
    char quote;
  };

  /// Reads the tag that begins at `begin`.
  Attributes(std::string_view source, std::size_t begin);

  /// The first with this name, or null.
  [[nodiscard]] const Attribute *find(std::string_view name) const;
  /// A value in lower case, without white space around it. It is empty if there is none.
  [[nodiscard]] std::string keyword(std::string_view name) const;

  /// Where the tag's name ends, and where the tag does. The latter is nowhere if it is cut short.
  std::size_t nameEnd, tagEnd = nowhere;
  bool closesItself = false;

private:
  std::string_view source;
  std::vector<Attribute> attributes;
};

/// The value of an attribute, decoded. Its unknown entities are atoms.
Phrase readAttribute(std::string_view value, bool keepsLines, Spellings &spellings);

} // namespace heddle::runtime::markup
