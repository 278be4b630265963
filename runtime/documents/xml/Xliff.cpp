// Finds the segments of an XLIFF file that lack a translation, and those that have a person's.

#include "runtime/documents/Readers.h"
#include "runtime/documents/xml/XliffAttributes.h"
#include "runtime/documents/xml/XliffFile.h"
#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <memory>

namespace heddle::runtime {
namespace {

/// XLIFF 1 marks the segments of a <seg-source> or a <target> so.
bool isMarkedSegment(const XmlNode &node) {
  return node.name->local == "mrk" && node.attribute("mtype") == "seg";
}

bool hasTextBetweenSegments(const XmlNode &segmented) {
  Phrase text;
  segmented.walk([&](const XmlNode &node) {
    appendText(text, node.text());
    return node.name->local == "g";
  });
  return hasLetters(text);
}

std::vector<const XmlNode *> markedSegmentsOf(const XmlNode *element) {
  std::vector<const XmlNode *> segments;
  if (element)
    element->walk([&](const XmlNode &node) {
      if (!isMarkedSegment(node))
        return true;
      segments.push_back(&node);
      return false;
    });
  return segments;
}

bool isBlankXliff(const Phrase &phrase) {
  return std::ranges::all_of(phrase, [](const Piece &piece) {
    return piece.kind == Piece::Kind::Text && isBlank(piece.text);
  });
}

class XliffReader {
public:
  /// With `replacesCopies`, a target that only repeats its source is filled even without a state.
  XliffReader(XliffFile &file, const XmlTree &tree, DocumentLanguages languages,
              bool replacesCopies)
      : file(file), root(tree.root()), lines(file.text), languages(std::move(languages)),
        replacesCopies(replacesCopies) {
    file.escaper = {.isAsciiOnly = tree.isAsciiOnly(), .lineEnding = lines.ending()};
    file.units.clear();
    file.warnings.clear();
  }

  Document read() {
    if (root.name->local != "xliff")
      throw MalformedDocument("line {}: it is XML, but not XLIFF: it begins with <{:.40}>",
                              lineOf(root), root.name->local);
    file.isVersion2 = root.attribute("version").starts_with('2') ||
                      root.name->space.starts_with("urn:oasis:names:tc:xliff:document:2");
    if (file.isVersion2)
      readLanguages(root, "srcLang", "trgLang");
    scopes = {Scope().inside(root)};
    root.walk([&](const XmlNode &node) { return enter(node); },
              [&](const XmlNode &) { scopes.pop_back(); });
    file.targetLanguage = languages.target;
    document.hasLabels = document.isBilingual = true;
    return std::move(document);
  }

  /// Whether every target repeats its source, as some tools export a file that nobody has begun.
  [[nodiscard]] bool hasOnlyCopies() const { return copies > 1 && copies == segmentCount; }

private:
  /// What an element inherits.
  struct Scope {
    [[nodiscard]] Scope inside(const XmlNode &element) const {
      const std::string_view translate = element.attribute("translate");
      const std::string_view space = element.attribute("xml:space");
      return {translate.empty() ? isTranslatable : translate != "no",
              space.empty() ? preservesSpace : space == "preserve"};
    }

    bool isTranslatable = true, preservesSpace = false;
  };

  /// What the segments of one unit share.
  struct OpenUnit {
    const XmlNode &element;
    std::string name;
    XliffInlineReader sources, targets;
    std::string_view indentation = {};
    XliffUnit missing = {};
  };

  [[nodiscard]] std::int64_t lineOf(const XmlNode &node) const {
    return lines.lineAt(node.whole.begin);
  }

  [[nodiscard]] bool isCore(const XmlNode &node, std::string_view name) const {
    return node.name->local == name &&
           (node.name->space == root.name->space || node.name->space.empty());
  }

  [[nodiscard]] const XmlNode *childOf(const XmlNode &parent, std::string_view name) const {
    const XmlNode *node = parent.firstChild;
    while (node && !isCore(*node, name))
      node = node->next;
    return node;
  }

  [[nodiscard]] const XmlNode &sourceOf(const XmlNode &parent) const {
    if (const XmlNode *source = childOf(parent, "source"))
      return *source;
    throw MalformedDocument("line {}: a <{}> has no <source>", lineOf(parent), parent.name->local);
  }

  /// The line break and the indentation before an element that begins its line.
  [[nodiscard]] XmlExtent leadOf(const XmlNode &element) const {
    const std::string_view before = std::string_view(file.text).substr(0, element.whole.begin);
    const std::uint32_t last = before.find_last_not_of(" \t");
    if (before[last] != '\n' && before[last] != '\r')
      return {};
    return {before.substr(0, last + 1).ends_with("\r\n") ? last - 1 : last, element.whole.begin};
  }

  void checkLanguage(const XmlNode &element, std::string_view attribute, std::string_view side,
                     std::string &expected, std::string &found) const {
    const std::string_view tag = element.attribute(attribute);
    if (tag.empty() || tag == "und")
      return;
    if (constexpr std::size_t longestTag = 100; tag.size() > longestTag)
      throw MalformedDocument("line {}: its {} is no language's tag", lineOf(element), attribute);
    if (expected.empty())
      expected = tag;
    if (!isSameLanguage(tag, expected))
      throw MalformedDocument("line {}: its {} is {:.40}, but the translation is {} {:.40}",
                              lineOf(element), attribute, tag, side, expected);
    if (found.empty())
      found = tag;
  }

  void readLanguages(const XmlNode &element, std::string_view source, std::string_view target) {
    checkLanguage(element, source, "from", languages.source, document.sourceLanguage);
    checkLanguage(element, target, "into", languages.target, document.targetLanguage);
    const std::string_view named = element.attribute(target);
    tagWithoutLanguage = named.empty() || named == "und" ? element.startTag() : XmlExtent();
  }

  bool enter(const XmlNode &node) {
    const Scope scope = scopes.back().inside(node);
    if (isCore(node, "trans-unit") || isCore(node, "unit")) {
      readUnit(node, scope);
      return false;
    }
    if (isCore(node, "file") && !file.isVersion2)
      readLanguages(node, "source-language", "target-language");
    else if (!isCore(node, "file") && !isCore(node, "body") && !isCore(node, "group") &&
             !isCore(node, "bin-unit"))
      return false;
    scopes.push_back(scope);
    return true;
  }

  void readUnit(const XmlNode &element, Scope scope) {
    if ((element.name->local == "unit") != file.isVersion2)
      throw MalformedDocument("line {}: XLIFF {} has no <{}>", lineOf(element),
                              file.isVersion2 ? 2 : 1, element.name->local);
    // A catalogue that was converted from PO has its header in a unit.
    if (element.attribute("restype") == "x-gettext-domain-header")
      return;
    OpenUnit unit = {element, nameOfXliffUnit(element), XliffInlineReader(scope.isTranslatable),
                     XliffInlineReader(scope.isTranslatable)};
    if (!file.isVersion2)
      readTransUnit(unit, scope);
    for (const XmlNode *part : element.elements())
      if (file.isVersion2 && (isCore(*part, "segment") || isCore(*part, "ignorable")))
        readUnitPart(unit, *part, scope);
    unit.missing.tagWithoutLanguage = tagWithoutLanguage;
    if (!unit.missing.targets.empty())
      file.units.push_back(std::move(unit.missing));
  }

  void beginSource(OpenUnit &unit, const XmlNode &source, Scope scope) const {
    const std::string_view lead = leadOf(source).in(file.text);
    unit.indentation =
        scope.inside(source).preservesSpace ? "" : lead.substr(lead.find_last_of("\r\n") + 1);
  }

  /// A <segment> or an <ignorable>.
  void readUnitPart(OpenUnit &unit, const XmlNode &part, Scope scope) {
    const XmlNode &source = sourceOf(part), *target = childOf(part, "target");
    beginSource(unit, source, scope);
    XliffTarget missing = placeTarget(source, source, target);
    missing.segmentTag = part.startTag();
    std::optional<XliffGap> gap =
        readSegment(unit, source, target, stageOfSegment(part), isCore(part, "segment"));
    // A source stands for a missing target. One with codes is copied all the same, since the other
    // end of a range may be in a target that is written.
    if (!gap || (!gap->unit && (target || source.elements().empty())))
      return;
    missing.gaps.push_back(std::move(*gap));
    unit.missing.targets.push_back(std::move(missing));
  }

  void readTransUnit(OpenUnit &unit, Scope scope) {
    const XmlNode &source = sourceOf(unit.element), *target = childOf(unit.element, "target");
    const XmlNode *segmented = childOf(unit.element, "seg-source");
    const XliffStage stage = target ? stageOfTransUnit(unit.element, *target) : XliffStage::New;
    beginSource(unit, source, scope);
    const auto sources = markedSegmentsOf(segmented), targets = markedSegmentsOf(target);
    const bool isTargetWhole = target && targets.empty() && !isBlank(target->innerText());
    XliffTarget missing;
    if (sources.empty() || isTargetWhole) {
      missing = placeTarget(source, segmented ? *segmented : source, target);
      if (std::optional<XliffGap> gap = readSegment(unit, source, target, stage))
        missing.gaps.push_back(std::move(*gap));
    } else {
      missing = placeTarget(*segmented, *segmented, target);
      missing.isPartial = !targets.empty();
      missing.pattern = missing.isPartial ? target->content : segmented->content;
      readMarkedSegments(unit, sources, targets, stage, missing);
      if (!missing.gaps.empty() && hasTextBetweenSegments(*segmented))
        file.warnings.push_back({missing.line, "text outside the segments is not translated"});
    }
    if (!missing.gaps.empty())
      unit.missing.targets.push_back(std::move(missing));
  }

  void readMarkedSegments(OpenUnit &unit, std::span<const XmlNode *const> sources,
                          std::span<const XmlNode *const> targets, XliffStage stage,
                          XliffTarget &missing) {
    std::map<std::string_view, std::deque<const XmlNode *>> targetsById;
    for (const XmlNode *target : targets)
      targetsById[target->attribute("mid")].push_back(target);
    for (const XmlNode *source : sources) {
      const XmlNode *target = nullptr;
      if (auto &found = targetsById[source->attribute("mid")]; !found.empty()) {
        target = found.front();
        found.pop_front();
      } else if (missing.isPartial) {
        file.warnings.push_back(
            {lineOf(*source), "a segment has no <mrk> in its target, and was not translated"});
        continue;
      }
      std::optional<XliffGap> gap = readSegment(unit, *source, target, stage);
      missing.needsReview |= !gap && (stage == XliffStage::New || stage == XliffStage::Draft);
      if (!gap)
        continue;
      gap->place = (target ? target : source)->whole;
      gap->tag = (target ? target : source)->startTag();
      missing.gaps.push_back(std::move(*gap));
    }
  }

  /// Adds a segment to the document's units or to those approved. Returns its gap, unless it has a
  /// target that stays.
  std::optional<XliffGap> readSegment(OpenUnit &unit, const XmlNode &source, const XmlNode *target,
                                      XliffStage stage, bool isSegment = true) {
    XliffGap gap = {.source = unit.sources.read(source, unit.indentation), .place = source.content};
    Phrase translation = target ? unit.targets.read(*target, unit.indentation).phrase : Phrase();
    const bool isEmpty = isBlankXliff(translation);
    if (!isSegment || !hasLetters(gap.source.phrase))
      return isEmpty ? std::optional(std::move(gap)) : std::nullopt;

    const bool isCopy = spell(translation) == spell(gap.source.phrase);
    ++segmentCount;
    copies += isCopy && stage == XliffStage::Unstated;
    if (replacesCopies)
      stage = XliffStage::New;
    // Only a target that has been signed off is empty on purpose.
    const bool isMissing =
        isEmpty ? !target || stage != XliffStage::Final : isCopy && stage == XliffStage::New;
    TextUnit text = {.source = gap.source.phrase,
                     .line = lineOf(source),
                     .key = unit.name,
                     .context = unit.name};
    if (isMissing) {
      if (gap.source.hasSubflow)
        file.warnings.push_back({text.line, "the text in a <sub> was copied, not translated"});
      gap.unit = document.units.size();
      document.units.push_back(std::move(text));
      return gap;
    }
    if (stage == XliffStage::New && !file.isVersion2)
      file.warnings.push_back(
          {text.line, "a target is marked as needing translation, but has a text of its own, which "
                      "was kept; empty it to have it translated"});
    if (!isEmpty)
      (stage == XliffStage::New || stage == XliffStage::Draft ? document.drafts : document.approved)
          .push_back({std::move(text), std::move(translation)});
    return std::nullopt;
  }

  /// A target for `source`: the one that there is, or a new one after `previous`.
  [[nodiscard]] XliffTarget placeTarget(const XmlNode &source, const XmlNode &previous,
                                        const XmlNode *target) const {
    return {.place = target ? target->whole : XmlExtent{previous.whole.end, previous.whole.end},
            .lead = target ? XmlExtent() : leadOf(previous),
            .tag = tagOfXliffTarget(source, target, languages.target, file.text),
            .pattern = source.content,
            .line = lineOf(source)};
  }

  XliffFile &file;
  const XmlNode &root;
  LineIndex lines;
  DocumentLanguages languages;
  bool replacesCopies;

  Document document;
  std::vector<Scope> scopes;
  XmlExtent tagWithoutLanguage;
  std::size_t segmentCount = 0, copies = 0;
};

} // namespace

Document readXliff(std::string text, const DocumentLanguages &languages) {
  const auto file = std::make_shared<XliffFile>(XliffFile{.text = std::move(text)});
  const XmlTree tree(file->text);
  XliffReader reader(*file, tree, languages, false);
  Document document = reader.read();
  if (reader.hasOnlyCopies())
    document = XliffReader(*file, tree, languages, true).read();
  document.write = [file](auto translations) { return file->write(translations); };
  return document;
}

} // namespace heddle::runtime
