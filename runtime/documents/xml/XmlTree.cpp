#include "runtime/documents/xml/XmlTree.h"

#include "runtime/documents/Document.h"
#include "runtime/support/CallbackGuard.h"
#include "runtime/support/Language.h"

#include <expat.h>

#include <memory>

namespace heddle::runtime {
namespace {

/// Expat joins a name's namespace, local name and prefix with this, which XML cannot hold.
constexpr char xmlNameSeparator = '\1';
/// Expat copies a namespace for each name that is in it.
constexpr std::size_t longestXmlNamespace = 1000;

struct ExpandedXmlName {
  explicit ExpandedXmlName(std::string_view name) : local(name) {
    if (const std::size_t end = local.find(xmlNameSeparator); end != std::string_view::npos) {
      space = local.substr(0, end);
      local.remove_prefix(end + 1);
    }
    if (const std::size_t end = local.find(xmlNameSeparator); end != std::string_view::npos) {
      prefix = local.substr(end + 1);
      local = local.substr(0, end);
    }
  }

  std::string_view space, local, prefix;
};

template <class Predicate>
std::string_view findXmlAttribute(const XmlNode &node, Predicate isWanted) {
  for (std::size_t i = 0; !node.isText() && i < node.data.size();) {
    const std::string_view name = node.data.c_str() + i;
    const std::string_view value = node.data.c_str() + i + name.size() + 1;
    if (isWanted(name))
      return value;
    i += name.size() + value.size() + 2;
  }
  return {};
}

} // namespace

std::string_view XmlNode::attribute(std::string_view spelling) const {
  return findXmlAttribute(*this, [&](std::string_view each) { return each == spelling; });
}

std::string_view XmlNode::attributeByLocalName(std::string_view local) const {
  return findXmlAttribute(
      *this, [&](std::string_view each) { return each.substr(each.find(':') + 1) == local; });
}

std::vector<const XmlNode *> XmlNode::elements() const {
  std::vector<const XmlNode *> found;
  for (const XmlNode *node = firstChild; node; node = node->next)
    if (!node->isText())
      found.push_back(node);
  return found;
}

const XmlNode *XmlNode::child(std::string_view local) const {
  const XmlNode *node = firstChild;
  while (node && node->name->local != local)
    node = node->next;
  return node;
}

std::string XmlNode::innerText() const {
  std::string all;
  walk([&](const XmlNode &node) {
    all += node.text();
    return true;
  });
  return all;
}

class XmlTree::Builder : public CallbackGuard<Builder> {
public:
  Builder(XmlTree &tree, std::string_view file) : tree(tree), file(file) {}

  void build() {
    // Expat would take this for UTF-16, whatever it is told.
    if (file.substr(0, 4).find('\0') != std::string_view::npos || file.starts_with("\xff\xfe") ||
        file.starts_with("\xfe\xff"))
      throw MalformedDocument("line 1: the XML is not in UTF-8");
    if (!parser)
      throw std::bad_alloc();
    setHandlers();
    if (XML_Parse(parser.get(), file.data(), static_cast<int>(file.size()), XML_TRUE) ==
        XML_STATUS_OK)
      return;
    rethrowFailure();
    const XML_Error error = XML_GetErrorCode(parser.get());
    if (error == XML_ERROR_NO_MEMORY)
      throw std::bad_alloc();
    if (error == XML_ERROR_EXTERNAL_ENTITY_HANDLING)
      refuse("an entity stands for another file, which is not read; put its text in its place");
    if (error == XML_ERROR_NO_ELEMENTS && !open.empty())
      refuse(fmt::format("the XML breaks off inside <{:.40}>", open.back().element->name->local));
    refuse(fmt::format("invalid XML: {}", XML_ErrorString(error)));
  }

private:
  void setHandlers() {
    XML_Parser expat = parser.get();
    XML_SetUserData(expat, this);
    XML_SetReturnNSTriplet(expat, XML_TRUE);
    XML_SetElementHandler(expat, call<&Builder::openElement>, call<&Builder::closeElement>);
    XML_SetCharacterDataHandler(expat, call<&Builder::addText>);
    XML_SetXmlDeclHandler(expat, call<&Builder::checkDeclaration>);
    XML_SetStartNamespaceDeclHandler(expat, call<&Builder::checkNamespace>);
    XML_SetEntityDeclHandler(expat, call<&Builder::checkEntity>);
    XML_SetAttlistDeclHandler(expat, call<&Builder::refuseAttributeList>);
    // Without these two, Expat leaves out an entity whose text is in another file.
    XML_SetSkippedEntityHandler(expat, call<&Builder::refuseUndeclaredEntity>);
    XML_SetExternalEntityRefHandler(expat,
                                    [](XML_Parser, const char *, const char *, const char *,
                                       const char *) -> int { return XML_STATUS_ERROR; });
  }

  friend CallbackGuard;
  void stopParser() { XML_StopParser(parser.get(), XML_FALSE); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw MalformedDocument("line {}: {}", XML_GetCurrentLineNumber(parser.get()), cause);
  }

  [[nodiscard]] XmlExtent currentTag() const {
    const auto begin = static_cast<std::uint32_t>(XML_GetCurrentByteIndex(parser.get()));
    return {begin, begin + XML_GetCurrentByteCount(parser.get())};
  }

  XmlNode &addNode(std::string_view name) {
    if (tree.nodes.size() == maxXmlNodes)
      refuse(fmt::format("the XML has over {} elements and texts", maxXmlNodes));
    auto known = tree.names.find(name);
    if (known == tree.names.end()) {
      const ExpandedXmlName parts(name);
      known = tree.names.emplace(name, XmlName{std::string(parts.space), std::string(parts.local)})
                  .first;
    }
    XmlNode &node = tree.nodes.emplace_back(XmlNode{.name = &known->second});
    if (!open.empty()) {
      auto &[parent, lastChild] = open.back();
      (lastChild ? lastChild->next : parent->firstChild) = &node;
      lastChild = &node;
    }
    return node;
  }

  /// Entities can make more text than the file has.
  void store(XmlNode &node, std::string_view text) {
    storedBytes += text.size();
    if (storedBytes > maxDocumentBytes)
      refuse(fmt::format("its entities make over {} MiB of text", maxDocumentBytes >> 20));
    node.data += text;
  }

  void passTag(XmlExtent tag) {
    if (openText)
      openText->whole = openText->content = {endOfLastTag, tag.begin};
    openText = nullptr;
    endOfLastTag = tag.end;
  }

  void openElement(const char *name, const char **attributes) {
    if (std::ssize(open) == maxDocumentDepth)
      refuse(fmt::format("elements are nested more than {} deep", maxDocumentDepth));
    const XmlExtent tag = currentTag();
    passTag(tag);
    XmlNode &element = addNode(name);
    element.whole.begin = tag.begin;
    element.content.begin = tag.end;
    for (; *attributes; attributes += 2) {
      const ExpandedXmlName parts(attributes[0]);
      element.data.append(parts.prefix).append(parts.prefix.empty() ? "" : ":");
      element.data.append(parts.local) += '\0';
      store(element, attributes[1]);
      element.data += '\0';
    }
    open.push_back({.element = &element});
  }

  void closeElement(const char *) {
    XmlNode &element = *open.back().element;
    const std::uint32_t start = element.content.begin;
    const XmlExtent tag =
        element.startTag().in(file).ends_with("/>") ? XmlExtent{start, start} : currentTag();
    passTag(tag);
    element.content.end = tag.begin;
    element.whole.end = tag.end;
    open.pop_back();
  }

  void addText(const char *text, int size) {
    if (!openText)
      openText = &addNode("");
    store(*openText, std::string_view(text, size));
  }

  void checkDeclaration(const char *, const char *encoding, int) {
    const auto isDeclared = [&](std::string_view name) { return sameName(name, encoding); };
    constexpr std::string_view unicode[] = {"utf-8", "utf8", "utf-16", "utf-16le", "utf-16be"};
    if (!encoding || std::ranges::any_of(unicode, isDeclared))
      return;
    if (std::ranges::any_of(file, [](unsigned char byte) { return byte >= 0x80; }))
      refuse(fmt::format("it declares the encoding {:.40}; save it as UTF-8, and declare that",
                         encoding));
    tree.asciiOnly = true;
  }

  void checkNamespace(const char *, const char *space) {
    if (space && std::string_view(space).size() > longestXmlNamespace)
      refuse(fmt::format("a namespace has over {} bytes", longestXmlNamespace));
  }

  /// An element from an entity would have no bytes of its own, and Expat recurses into an entity
  /// within another.
  void checkEntity(const char *name, int isParameter, const char *value, int size, const char *,
                   const char *, const char *, const char *) {
    if (value && !isParameter &&
        std::string_view(value, size).find_first_of("<&") != std::string_view::npos)
      refuse(fmt::format("the entity &{:.40}; holds markup or another entity; put its text in its "
                         "place",
                         name));
  }

  /// An attribute with a default would have no bytes of its own either.
  void refuseAttributeList(const char *, const char *, const char *, const char *, int) {
    refuse("an <!ATTLIST> declaration is not read; write the attributes in their elements");
  }

  void refuseUndeclaredEntity(const char *name, int isParameter) {
    if (!isParameter)
      refuse(fmt::format("the entity &{:.40}; is not declared in this file; write its character",
                         name));
  }

  struct OpenElement {
    XmlNode *element, *lastChild = nullptr;
  };

  XmlTree &tree;
  std::string_view file;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser{
      XML_ParserCreateNS("UTF-8", xmlNameSeparator), XML_ParserFree};
  std::vector<OpenElement> open;
  XmlNode *openText = nullptr;
  std::uint32_t endOfLastTag = 0;
  std::size_t storedBytes = 0;
};

XmlTree::XmlTree(std::string_view file) { Builder(*this, file).build(); }

} // namespace heddle::runtime
