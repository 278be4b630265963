// An XML file as a tree whose nodes know which bytes they came from, so that a format can change
// some of those and copy the rest.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// The most elements and texts of one XML file.
constexpr std::size_t maxXmlNodes = 16'000'000;

/// The bytes of a file from `begin` up to `end`.
struct XmlExtent {
  [[nodiscard]] std::string_view in(std::string_view file) const {
    return file.substr(begin, end - begin);
  }

  std::uint32_t begin = 0, end = 0;
};

struct XmlName {
  /// The namespace, and the name without its prefix.
  std::string space, local;
};

/// An element, or all the text between two tags. Comments and processing instructions are no nodes.
struct XmlNode {
  [[nodiscard]] bool isText() const { return name->local.empty(); }
  /// With its references and CDATA decoded. An element has none of its own.
  [[nodiscard]] std::string_view text() const { return isText() ? data : std::string_view(); }
  /// The value of the attribute that is spelled so, prefix and all. It is empty if there is none.
  [[nodiscard]] std::string_view attribute(std::string_view spelling) const;
  /// The same for an attribute with any prefix.
  [[nodiscard]] std::string_view attributeByLocalName(std::string_view local) const;

  /// The child elements.
  [[nodiscard]] std::vector<const XmlNode *> elements() const;
  /// The first child element with this local name, or null.
  [[nodiscard]] const XmlNode *child(std::string_view local) const;
  /// The text of all its descendants.
  [[nodiscard]] std::string innerText() const;

  /// `<a/>` is a start tag, and its content and end tag are empty.
  [[nodiscard]] XmlExtent startTag() const { return {whole.begin, content.begin}; }
  [[nodiscard]] XmlExtent endTag() const { return {content.end, whole.end}; }

  /// Visits the descendants in the file's order, without recursion. Where `enter` returns true, the
  /// node's children are visited and then `leave` is called.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    std::vector<const XmlNode *> open;
    for (const XmlNode *node = firstChild; node || !open.empty();) {
      if (!node) {
        leave(*open.back());
        node = open.back()->next;
        open.pop_back();
      } else if (enter(*node)) {
        open.push_back(node);
        node = node->firstChild;
      } else {
        node = node->next;
      }
    }
  }
  template <class Enter>
  void walk(Enter enter) const {
    walk(enter, [](const XmlNode &) {});
  }

  const XmlName *name = nullptr;
  const XmlNode *firstChild = nullptr, *next = nullptr;
  XmlExtent whole = {}, content = {};
  /// A text, or an element's attributes: each name and each value, with NUL after it.
  std::string data = {};
};

class XmlTree {
public:
  /// Reads UTF-8 of at most maxDocumentBytes, and never another file. Throws MalformedDocument.
  explicit XmlTree(std::string_view file);
  XmlTree(const XmlTree &) = delete;
  XmlTree &operator=(const XmlTree &) = delete;

  [[nodiscard]] const XmlNode &root() const { return nodes.front(); }
  /// Whether the file declares an encoding that is not Unicode's. It then holds only ASCII, and so
  /// must all that is added to it.
  [[nodiscard]] bool isAsciiOnly() const { return asciiOnly; }

private:
  class Builder;

  std::deque<XmlNode> nodes;
  std::map<std::string, XmlName, std::less<>> names;
  bool asciiOnly = false;
};

} // namespace heddle::runtime
