#include "runtime/documents/xml/WordItems.h"

#include "runtime/documents/Document.h"
#include "runtime/documents/xml/XmlWriting.h"
#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime {
namespace {

bool isWordAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether a field shows text that somebody wrote, rather than a value that Word works out.
bool isProseField(std::string_view instruction) {
  instruction.remove_prefix(std::min(instruction.find_first_not_of(xmlSpaces), instruction.size()));
  const std::string_view name = instruction.substr(0, instruction.find_first_of(" \t\r\n\"\\"));
  return sameName(name, "HYPERLINK") || sameName(name, "TOC") || sameName(name, "FORMTEXT");
}

/// Whether `holds` for a descendant of `element` that is in no paragraph of its own.
template <class Predicate>
bool hasWordDescendant(const XmlNode &element, Predicate holds) {
  bool isFound = false;
  element.walk([&](const XmlNode &node) {
    isFound = isFound || holds(node);
    return !isFound && wordNameOf(node) != "p";
  });
  return isFound;
}

/// Word shows a line break in a <w:t> as a space. At an end, one only lays the XML out.
std::string textOfWordElement(const XmlNode &element) {
  std::string text = element.innerText();
  if (element.attribute("xml:space") != "preserve") {
    if (const std::size_t end = text.find_last_not_of(xmlSpaces) + 1;
        text.find('\n', end) != std::string::npos)
      text.erase(end);
    if (const std::size_t begin = text.find_first_not_of(xmlSpaces); text.find('\n') < begin)
      text.erase(0, begin);
  }
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

/// Whether a run's property only guides the spelling checker, or the choice among equal fonts.
bool isInvisibleProperty(const XmlNode &property, std::string_view part) {
  const std::string_view name = wordNameOf(property);
  return name == "lang" || name == "noProof" ||
         (name == "rFonts" && !property.attributeByLocalName("hint").empty() &&
          attributesOfTag(property.startTag().in(part)).size() == 1);
}

} // namespace

std::string_view wordNameOf(const XmlNode &node) {
  const std::string_view space = node.name->space;
  return space == "http://schemas.openxmlformats.org/wordprocessingml/2006/main" ||
                 space == "http://purl.oclc.org/ooxml/wordprocessingml/main"
             ? node.name->local
             : std::string_view();
}

class WordStory::Reader {
public:
  Reader(std::vector<Field> &fields, std::string_view part) : fields(fields), part(part) {}

  WordItems read(const XmlNode &paragraph) {
    paragraph.walk([&](const XmlNode &node) { return enter(node); },
                   [&](const XmlNode &node) { leave(node); });
    return std::move(found);
  }

private:
  using Role = WordItem::Role;

  [[nodiscard]] bool isInCode() const { return !fields.empty() && !fields.back().showsProse; }

  void add(Role role, const XmlNode &node, XmlExtent bytes, std::size_t key = 0) {
    found.items.push_back(
        {.role = role, .bytes = bytes, .run = run, .text = node.name->local, .key = key});
  }

  void add(Role role, const XmlNode &node) { add(role, node, node.whole); }

  [[nodiscard]] bool isJustOpened() const {
    return !found.items.empty() && found.items.back().role == Role::Open;
  }

  static bool isLastChild(const XmlNode &node) {
    const XmlNode *next = node.next;
    return !next || (!next->next && next->isText() && isBlank(next->text()));
  }

  static bool isContainer(const XmlNode &node) {
    const std::string_view name = wordNameOf(node);
    if (name == "sdt")
      return !node.child("sdtPr") || !node.child("sdtPr")->child("checkbox");
    if (name == "fldSimple")
      return isProseField(node.attributeByLocalName("instr"));
    return isWordAmong(name, {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdtContent",
                              "dir", "bdo"}) ||
           isWordAmong(node.name->local, {"AlternateContent", "Choice", "Fallback"});
  }

  /// Reads a child of the paragraph or of a container. Returns whether it is a container.
  bool enter(const XmlNode &node) {
    const std::string_view name = wordNameOf(node);
    if (node.firstChild && isContainer(node)) {
      // A content control and its content make one container.
      const bool isJoined = name == "sdtContent" && isJustOpened() && isLastChild(node);
      if (isJoined)
        found.items.back().bytes.end = node.content.begin;
      else
        add(Role::Open, node, node.startTag());
      containers.push_back(isJoined);
      // No word may move from one of its alternatives to another, or between them.
      if (name.empty())
        add(Role::Fixed, node, {});
      return true;
    }
    if (name == "r") {
      readRun(node);
    } else if (name == "pPr") {
      noteLanguage(node.child("rPr"));
      add(Role::Fixed, node);
    } else if (isWordAmong(name, {"sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr", "fldData"}) &&
               isJustOpened()) {
      found.items.back().bytes.end = node.whole.end;
    } else if (name == "del" || name == "moveFrom") {
      // The parts of a deleted field must keep their order.
      const bool hasField = hasWordDescendant(node, [](const XmlNode &each) {
        return isWordAmong(wordNameOf(each), {"fldChar", "delInstrText"});
      });
      add(hasField ? Role::Fixed : Role::Anchor, node);
    } else if (name.ends_with("Start") || name.ends_with("End")) {
      addRangeMark(node, name);
    } else if (isWordAmong(node.name->local, {"fldSimple", "sdt", "oMath", "oMathPara", "r"})) {
      add(Role::Atom, node);
    } else if (name != "proofErr") {
      addOther(Role::Anchor, node);
    }
    return false;
  }

  void leave(const XmlNode &container) {
    const bool isJoined = containers.back();
    containers.pop_back();
    if (std::exchange(isClosedAlready, isJoined))
      found.items.back().bytes.end = container.whole.end;
    else
      add(Role::Close, container, container.endTag());
  }

  void addRangeMark(const XmlNode &node, std::string_view name) {
    const bool isStart = name.ends_with("Start");
    const std::string range = fmt::format("{} {}", name.substr(0, name.rfind(isStart ? 'S' : 'E')),
                                          node.attributeByLocalName("id"));
    add(isStart ? Role::RangeStart : Role::RangeEnd, node, node.whole,
        rangeKeys.emplace(range, rangeKeys.size()).first->second);
  }

  void addOther(Role role, const XmlNode &node) {
    if (node.isText() && isBlank(node.text()))
      return;
    if (hasWordDescendant(node, [](const XmlNode &each) {
          return wordNameOf(each) == "t" && hasLetters({Piece::ofText(each.innerText())});
        }))
      found.unreadElement = node.name->local;
    add(role, node);
  }

  void noteLanguage(const XmlNode *properties) {
    if (const XmlNode *language = properties ? properties->child("lang") : nullptr)
      found.languages.push_back(language);
  }

  std::size_t formatOf(const XmlNode *properties) {
    std::string look, name;
    for (const XmlNode *each = properties ? properties->firstChild : nullptr; each;
         each = each->next) {
      if (each->isText() || isInvisibleProperty(*each, part))
        continue;
      look += each->whole.in(part);
      name.append(name.empty() ? "" : "+").append(each->name->local);
    }
    const auto [entry, isNew] = formatKeys.emplace(std::move(look), formatKeys.size());
    if (isNew)
      found.formatNames.push_back(name.empty() ? "plain" : fmt::format("{:.60}", name));
    return entry->second;
  }

  void readRun(const XmlNode &element) {
    const std::vector<const XmlNode *> children = element.elements();
    const XmlNode *properties =
        !children.empty() && wordNameOf(*children[0]) == "rPr" ? children[0] : nullptr;
    noteLanguage(properties);
    run = {element.whole.begin, properties ? properties->whole.end : element.content.begin};
    format = formatOf(properties);
    for (const XmlNode *node = properties ? properties->next : element.firstChild; node;
         node = node->next)
      readRunContent(*node);
    run = {};
  }

  void readRunContent(const XmlNode &node) {
    const std::string_view name = wordNameOf(node);
    if (name == "fldChar") {
      readFieldMark(node);
    } else if (name == "instrText") {
      if (!fields.empty())
        fields.back().instruction += node.innerText();
      add(Role::Fixed, node);
    } else if (name == "t") {
      addText(node, textOfWordElement(node));
    } else if (name == "tab") {
      addText(node, "\t");
    } else if (name == "cr" || (name == "br" && isPlainBreak(node))) {
      addText(node, "\n");
    } else if (name == "noBreakHyphen" || name == "softHyphen") {
      addText(node, name == "softHyphen" ? "\u00ad" : "\u2011");
    } else if (name == "br" || name == "ptab") {
      add(Role::Fixed, node);
    } else if (name.ends_with("Reference") || name.ends_with("Ref") || isFloating(node)) {
      add(Role::Anchor, node);
    } else if (name != "lastRenderedPageBreak") {
      addOther(Role::Atom, node);
    }
  }

  static bool isPlainBreak(const XmlNode &node) {
    return isWordAmong(node.attributeByLocalName("type"), {"", "textWrapping"}) &&
           isWordAmong(node.attributeByLocalName("clear"), {"", "none"});
  }

  /// A drawing that is placed on the page, rather than in the line, has no part in the sentence.
  static bool isFloating(const XmlNode &node) {
    const XmlNode *choice = node.child("Choice");
    const XmlNode *drawing = choice ? choice->child("drawing") : &node;
    return drawing && wordNameOf(*drawing) == "drawing" && drawing->child("anchor");
  }

  void addText(const XmlNode &node, std::string text) {
    if (isInCode())
      add(Role::Fixed, node);
    else if (!text.empty())
      found.items.push_back(
          {.role = Role::Text, .run = run, .text = std::move(text), .key = format});
  }

  void readFieldMark(const XmlNode &node) {
    const std::string_view type = node.attributeByLocalName("fldCharType");
    if (type == "begin") {
      fields.push_back({.key = node.whole.begin, .isInsideCode = isInCode()});
      add(Role::FieldBegin, node, node.whole, fields.back().key);
    } else if (fields.empty()) {
      add(Role::Fixed, node);
    } else if (Field &field = fields.back(); type == "separate") {
      field.showsProse = !field.isInsideCode && isProseField(std::exchange(field.instruction, ""));
      add(Role::FieldSeparator, node, node.whole, field.key);
    } else {
      add(Role::FieldEnd, node, node.whole, field.key);
      fields.pop_back();
    }
  }

  std::vector<Field> &fields;
  std::string_view part;
  WordItems found;
  std::map<std::string, std::size_t> formatKeys, rangeKeys;
  /// For each open container, whether it shares its items with the one around it.
  std::vector<bool> containers;
  bool isClosedAlready = false;
  /// The run that is being read, and the key of its formatting.
  XmlExtent run;
  std::size_t format = 0;
};

WordItems WordStory::read(const XmlNode &paragraph, std::string_view part) {
  return Reader(openFields, part).read(paragraph);
}

} // namespace heddle::runtime
