// Writes text into XML, and changes the start tags of a file that is well formed.
#pragma once

#include "runtime/documents/xml/XmlTree.h"

namespace heddle::runtime {

constexpr std::string_view xmlSpaces = " \t\r\n";

/// How a file wants its text.
struct XmlEscaper {
  /// Characters that XML cannot hold become spaces.
  [[nodiscard]] std::string text(std::string_view plain) const;
  /// For either kind of quotation marks.
  [[nodiscard]] std::string attribute(std::string_view plain) const;

  /// Whether other characters are written as references.
  bool isAsciiOnly = false;
  std::string_view lineEnding = "\n";
};

/// Where an attribute is in its start tag.
struct SpelledAttribute {
  std::string_view name;
  /// From the space before its name to its last quotation mark.
  XmlExtent whole;
  XmlExtent value;
};

/// Declarations of namespaces are among them.
std::vector<SpelledAttribute> attributesOfTag(std::string_view tag);
/// With its prefix.
std::string_view nameOfTag(std::string_view tag);
/// With its colon, or empty.
std::string_view prefixOfTag(std::string_view tag);

/// `tag` with the attribute `name` changed, or added after the others.
std::string withAttribute(std::string_view tag, std::string_view name, std::string_view value);
std::string withoutAttribute(std::string_view tag, std::string_view name);
/// An element with `content`, whose start tag is `tag`. That may have been an empty element's.
std::string elementOf(std::string_view tag, std::string_view content);

} // namespace heddle::runtime
