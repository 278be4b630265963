// The content of an XLIFF source or target: text with inline elements, of version 1 or 2.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/documents/xml/XmlWriting.h"

#include <map>

namespace heddle::runtime {

/// An inline element, or one end of one. A piece's id is the index of its code.
struct XliffCode {
  XmlExtent bytes;
  /// For an end that is in no pair: the code that begins its range, and must stay before it.
  std::optional<std::size_t> start = {};
  /// Whether `canReorder` ties it to the code before it.
  bool followsPrevious = false;
};

struct XliffContent {
  Phrase phrase;
  std::vector<XliffCode> codes;
  /// Whether a code holds text for readers, in a <sub>.
  bool hasSubflow = false;
};

/// Reads the sources of one unit in turn, or its targets. An annotation that forbids translation
/// may reach from one of them into the next.
class XliffInlineReader {
public:
  explicit XliffInlineReader(bool isTranslatable) : isUnitTranslatable(isTranslatable) {}

  /// A line break that is followed by at least `indentation` only lays the file out, and is read as
  /// a space. Without an indentation, none is.
  XliffContent read(const XmlNode &element, std::string_view indentation);

private:
  struct Token;

  [[nodiscard]] bool isTranslating() const;
  void annotate(const XmlNode &element, const Token &token);
  std::vector<Token> tokenize(const XmlNode &element, bool &hasSubflow);
  static void pair(std::vector<Token> &tokens);

  bool isUnitTranslatable;
  /// What each open annotation says of translating, by where it begins; and those places by key.
  std::map<std::uint32_t, bool> annotations;
  std::map<std::string, std::uint32_t> annotationPlaces;
};

/// Puts the codes of `target` into the order of `source`'s if the translation has moved one that
/// may not move. Returns whether it had.
bool restoreXliffOrder(Phrase &target, const XliffContent &source);

/// The XML for a translation of `source`, whose codes are copied from `file`.
std::string writeXliffContent(const Phrase &target, const XliffContent &source,
                              std::string_view file, const XmlEscaper &escaper);

} // namespace heddle::runtime
