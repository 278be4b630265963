// A paragraph of WordprocessingML as a flat list: its texts, and the XML between them.
#pragma once

#include "runtime/documents/xml/XmlTree.h"

namespace heddle::runtime {

/// The local name of an element of WordprocessingML, transitional or strict; or else empty.
std::string_view wordNameOf(const XmlNode &node);

struct WordItem {
  enum class Role : std::uint8_t {
    Text,
    Atom,
    Anchor,
    /// No word may move across it: the paragraph's properties, a page break, a field's code.
    Fixed,
    /// The two ends of an element around runs, such as a hyperlink.
    Open,
    Close,
    /// The marks of a complex field. They may be in different elements, or different paragraphs.
    FieldBegin,
    FieldSeparator,
    FieldEnd,
    /// The anchors at the two ends of a bookmark or a comment.
    RangeStart,
    RangeEnd,
  };

  Role role;
  XmlExtent bytes = {};
  /// The start tag and the properties of its run. It is empty for an item that is in none.
  XmlExtent run = {};
  /// A text, or the name of an element.
  std::string text = {};
  /// What a text shares with those that look the same, and an end of a field or a range with its
  /// other ends.
  std::size_t key = 0;
};

struct WordItems {
  std::vector<WordItem> items;
  /// A name for each formatting, such as "b+i", by its key.
  std::vector<std::string> formatNames;
  /// The <w:lang> of the runs and of the paragraph's mark.
  std::vector<const XmlNode *> languages;
  /// The name of an element that holds text which is not among the items, if there is one.
  std::string unreadElement;
};

/// Reads the paragraphs of one story in turn: the body, a note, a text box. A field may reach from
/// one of them into the next.
class WordStory {
public:
  WordItems read(const XmlNode &paragraph, std::string_view part);

private:
  class Reader;

  struct Field {
    std::size_t key;
    /// Whether a field around it keeps its text from being translated.
    bool isInsideCode;
    std::string instruction = {};
    bool showsProse = false;
  };

  std::vector<Field> openFields;
};

} // namespace heddle::runtime
