// Finds the paragraphs and the descriptions in the parts of a Word file, and writes those parts.

#include "runtime/documents/Readers.h"
#include "runtime/documents/xml/WordPackage.h"
#include "runtime/documents/xml/WordParagraph.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <set>

namespace heddle::runtime {
namespace {

using WordTranslations = std::span<const std::optional<Translation>>;

/// A <w:lang>, and what it becomes.
struct WordLanguageChange {
  XmlExtent tag;
  std::string text;
};

/// Word takes the language of East Asian and of complex scripts from attributes of their own.
std::string_view wordLanguageAttribute(std::string_view language) {
  const std::string code = fmt::format(" {} ", language.substr(0, language.find('-')));
  const auto isAmong = [&](std::string_view codes) {
    return codes.find(code) != std::string_view::npos;
  };
  if (isAmong(" ja ko zh yue "))
    return "eastAsia";
  return isAmong(" ar bn fa gu he hi km kn lo ml mr my ne pa ps sd si ta te th ug ur yi ") ? "bidi"
                                                                                           : "val";
}

/// The attributes that hold text for readers: a picture's description, a watermark, a link's tip.
bool isWordProseAttribute(const XmlNode &element, std::string_view attribute) {
  const std::string_view name = element.name->local;
  attribute.remove_prefix(attribute.find(':') + 1);
  if (name == "docPr" || name == "cNvPr")
    return attribute == "descr" || attribute == "title";
  if (element.name->space == "urn:schemas-microsoft-com:vml")
    return attribute == "alt" || (name == "textpath" && attribute == "string");
  return (name == "hyperlink" && attribute == "tooltip") ||
         ((name == "tblCaption" || name == "tblDescription") && attribute == "val");
}

/// A warning if an element has text for readers that is not translated, or else nothing.
std::string_view wordWarningFor(const XmlNode &element) {
  const std::string_view name = element.name->local, wordName = wordNameOf(element);
  if (name == "chart")
    return "the text of a chart is not translated";
  if (name == "relIds")
    return "the text of a SmartArt diagram is not translated";
  if (name == "t" && element.name->space.find("drawingml") != std::string::npos)
    return "the text of a drawing, outside any text box, is not translated";
  if (wordName == "altChunk" || wordName == "subDoc" || name == "OLEObject")
    return "an embedded file is not translated";
  if (wordName == "sdtPr" && element.child("dataBinding") && !element.child("showingPlcHdr"))
    return "a content control is bound to data, which Word may show in place of the translation";
  if (wordName == "listItem" || wordName == "listEntry")
    return "the choices of a drop-down list are not translated";
  // One letter is a bullet.
  if (wordName == "lvlText" &&
      std::ranges::count_if(decodeUtf8(element.attributeByLocalName("val")), isLetter) > 1)
    return "the words in a list's numbering are not translated";
  return "";
}

struct WordPart {
  struct Paragraph {
    XmlExtent content;
    WordParagraph text;
    std::vector<WordLanguageChange> languages;
  };

  struct Attribute {
    XmlExtent value;
    std::size_t unit;
  };

  /// Nothing, if it is as it was.
  [[nodiscard]] std::optional<std::string> write(WordTranslations translations) const {
    WordPartEditor editor(xml, prefix, escaper);
    for (const auto &[tag, text] : styleLanguages)
      editor.replace(tag, text);
    for (const auto &[value, unit] : attributes)
      if (translations[unit])
        editor.replace(value, escaper.attribute(spell(translations[unit]->target)));
    // A text box begins after the paragraph that holds it, and must be written before that is.
    for (std::size_t i = paragraphs.size(); i-- > 0;) {
      const Paragraph &paragraph = paragraphs[i];
      if (std::ranges::none_of(paragraph.text.passages, [&](const WordPassage &passage) {
            return translations[passage.unit].has_value();
          }))
        continue;
      for (const auto &[tag, text] : paragraph.languages)
        editor.replace(tag, text);
      editor.replace(paragraph.content, paragraph.text.write(translations, editor));
    }
    if (!editor.isChanged())
      return std::nullopt;
    return editor.copy({0, static_cast<std::uint32_t>(xml.size())});
  }

  WordPartName name;
  std::string xml;
  std::string prefix = {};
  XmlEscaper escaper = {};
  std::vector<Paragraph> paragraphs = {};
  std::vector<Attribute> attributes = {};
  std::vector<WordLanguageChange> styleLanguages = {};
};

struct WordFile {
  [[nodiscard]] WrittenDocument write(WordTranslations translations) const {
    if (std::ranges::none_of(translations, [](const auto &each) { return each.has_value(); }))
      return {package.archive.bytes(), warnings};
    std::map<std::size_t, std::string> contents;
    for (const WordPart &part : parts)
      if (std::optional<std::string> xml = part.write(translations))
        contents[part.name.member] = std::move(*xml);
    WrittenDocument written = {package.archive.with(contents), warnings};
    if (package.isSigned)
      written.warnings.push_back({0, "the file's digital signature is no longer valid"});
    return written;
  }

  WordPackage package;
  std::vector<WordPart> parts = {};
  std::vector<FormatWarning> warnings = {};
};

class WordPartReader {
public:
  WordPartReader(WordPart &part, std::string_view language, std::vector<TextUnit> &units,
                 std::vector<FormatWarning> &warnings)
      : part(part), language(language), units(units), warnings(warnings) {}

  void read() {
    const std::unique_ptr<XmlTree> tree = parseWordPart(part.name.name, part.xml);
    const XmlNode &root = tree->root();
    const std::string_view name = root.name->local;
    if (name == "workbook" || name == "presentation")
      throw MalformedDocument("it is {}, not a Word file",
                              name == "workbook" ? "an Excel workbook" : "a PowerPoint file");
    if (wordNameOf(root).empty())
      throw MalformedDocument("it is no Word file: {:.200} begins with <{:.40}>, which is not in "
                              "Word's namespace",
                              part.name.name, name);
    part.prefix = prefixOfTag(root.startTag().in(part.xml));
    part.escaper.isAsciiOnly = tree->isAsciiOnly();
    isStyles = name == "styles";
    root.walk([&](const XmlNode &node) { return enter(node); },
              [&](const XmlNode &node) {
                if (isStory(node))
                  stories.pop_back();
              });
  }

private:
  static bool isStory(const XmlNode &node) {
    const std::string_view name = wordNameOf(node);
    return name == "txbxContent" || name == "footnote" || name == "endnote" || name == "comment";
  }

  [[nodiscard]] std::string place() const {
    return paragraphCount == 0 ? part.name.name
                               : fmt::format("{}, paragraph {}", part.name.name, paragraphCount);
  }

  /// Gives each warning once for a part, at its first place.
  void warn(std::string_view message) {
    if (!message.empty() && warned.emplace(message).second)
      warnings.push_back({0, fmt::format("{}: {}", place(), message)});
  }

  bool enter(const XmlNode &node) {
    const std::string_view name = wordNameOf(node);
    if (node.isText() || name == "del" || name == "moveFrom")
      return false;
    if (isStory(node))
      stories.emplace_back();
    else if (name == "p")
      readParagraph(node);
    else if (name == "lang" && isStyles && paragraphCount == 0)
      changeLanguage(node, part.styleLanguages);
    else
      readAttributes(node);
    warn(wordWarningFor(node));
    return true;
  }

  void readParagraph(const XmlNode &element) {
    ++paragraphCount;
    WordItems read = stories.back().read(element, part.xml);
    if (!read.unreadElement.empty())
      warn(fmt::format("the text in <{:.40}> is not translated", read.unreadElement));
    std::vector<WordLanguageChange> languages;
    for (const XmlNode *each : read.languages)
      changeLanguage(*each, languages);
    WordParagraph text(std::move(read), place(), units);
    if (!text.passages.empty())
      part.paragraphs.push_back({element.content, std::move(text), std::move(languages)});
  }

  void readAttributes(const XmlNode &element) {
    if (element.data.empty())
      return;
    const std::uint32_t offset = element.whole.begin;
    std::set<std::string_view> seen;
    for (const auto &[name, whole, value] : attributesOfTag(element.startTag().in(part.xml))) {
      if (!isWordProseAttribute(element, name) ||
          !seen.insert(name.substr(name.find(':') + 1)).second)
        continue;
      Phrase text = {Piece::ofText(std::string(element.attribute(name)))};
      if (!hasLetters(text))
        continue;
      part.attributes.push_back({{offset + value.begin, offset + value.end}, units.size()});
      units.push_back({.source = std::move(text), .key = fmt::format("{}, {}", place(), name)});
    }
  }

  /// A tag that already has the target language keeps its region.
  void changeLanguage(const XmlNode &element, std::vector<WordLanguageChange> &changes) const {
    const std::string_view tag = element.startTag().in(part.xml), prefix = prefixOfTag(tag);
    const std::string_view attribute = wordLanguageAttribute(language);
    const std::string_view old = element.attributeByLocalName(attribute);
    if (language.empty() || wordNameOf(element).empty() || old == language ||
        old.starts_with(fmt::format("{}-", language)))
      return;
    std::string name = fmt::format("{}{}", prefix, attribute);
    for (const SpelledAttribute &each : attributesOfTag(tag))
      if (each.name.ends_with(fmt::format(":{}", attribute)) && !each.name.starts_with("xmlns"))
        name = each.name;
    if (name != attribute)
      changes.push_back({element.startTag(), withAttribute(tag, name, language)});
  }

  WordPart &part;
  std::string_view language;
  std::vector<TextUnit> &units;
  std::vector<FormatWarning> &warnings;

  bool isStyles = false;
  std::vector<WordStory> stories = {WordStory()};
  std::size_t paragraphCount = 0;
  std::set<std::string> warned;
};

} // namespace

Document readDocx(std::string bytes, const DocumentLanguages &languages) {
  const auto file = std::make_shared<WordFile>(WordFile{.package = WordPackage(std::move(bytes))});
  Document document;
  for (const WordPartName &name : file->package.parts) {
    WordPart part = {.name = name, .xml = file->package.archive.unpack(name.member)};
    WordPartReader(part, languages.target, document.units, file->warnings).read();
    file->parts.push_back(std::move(part));
  }
  document.write = [file](auto translations) { return file->write(translations); };
  return document;
}

} // namespace heddle::runtime
