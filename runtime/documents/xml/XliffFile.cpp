#include "runtime/documents/xml/XliffFile.h"

#include "runtime/documents/xml/XliffAttributes.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime {
namespace {

class XliffWriter {
public:
  XliffWriter(const XliffFile &file, std::span<const std::optional<Translation>> translations)
      : file(file), translations(translations), warnings(file.warnings) {}

  WrittenDocument write() {
    std::uint32_t lastNamed = 0;
    for (const XliffUnit &unit : file.units) {
      if (std::ranges::none_of(unit.targets, [&](const auto &each) { return isTranslated(each); }))
        continue;
      if (unit.tagWithoutLanguage.end > std::exchange(lastNamed, unit.tagWithoutLanguage.end))
        nameLanguage(unit.tagWithoutLanguage);
      for (const XliffTarget &target : unit.targets)
        if (isTranslated(target) || std::ranges::none_of(target.gaps, hasUnit))
          writeTarget(target);
    }
    return {applyEdits(file.text, std::move(edits)), std::move(warnings)};
  }

private:
  static bool hasUnit(const XliffGap &gap) { return gap.unit.has_value(); }

  [[nodiscard]] const Translation *translationOf(const XliffGap &gap) const {
    return gap.unit && translations[*gap.unit] ? &*translations[*gap.unit] : nullptr;
  }

  [[nodiscard]] bool isTranslated(const XliffTarget &target) const {
    return std::ranges::any_of(target.gaps,
                               [&](const XliffGap &gap) { return translationOf(gap) != nullptr; });
  }

  void replace(XmlExtent place, std::string text) {
    edits.push_back({place.begin, place.end, std::move(text)});
  }

  /// XLIFF 2 requires a language wherever there is a target, and "und" is BCP 47's for none.
  void nameLanguage(XmlExtent tag) {
    const std::string &language = file.targetLanguage;
    if (file.isVersion2)
      replace(tag,
              withAttribute(tag.in(file.text), "trgLang", language.empty() ? "und" : language));
    else if (!language.empty())
      replace(tag, withAttribute(tag.in(file.text), "target-language", language));
  }

  std::string fill(const XliffGap &gap, std::int64_t line) {
    const Translation *translation = translationOf(gap);
    if (gap.unit && !translation)
      return "";
    Phrase phrase = translation ? translation->target : gap.source.phrase;
    if (restoreXliffOrder(phrase, gap.source))
      warnings.push_back({line, "the translation moved a code that has canReorder=\"no\", so the "
                                "codes were put back into their order"});
    return writeXliffContent(phrase, gap.source, file.text, file.escaper);
  }

  std::string contentOf(const XliffTarget &target) {
    std::vector<Edit> fillings;
    for (const XliffGap &gap : target.gaps) {
      if (target.isPartial && gap.unit && !translationOf(gap))
        continue;
      const std::string_view tag = gap.tag.in(file.text);
      const std::string content = fill(gap, target.line);
      fillings.push_back({gap.place.begin - target.pattern.begin,
                          gap.place.end - target.pattern.begin,
                          tag.empty() ? content : elementOf(tag, content)});
    }
    return applyEdits(target.pattern.in(file.text), std::move(fillings));
  }

  [[nodiscard]] std::string withState(std::string_view tag, bool isApproved) const {
    const std::string_view detail = file.isVersion2 ? "subState" : "state-qualifier";
    if (isApproved)
      return withoutAttribute(withAttribute(tag, "state", "translated"), detail);
    return withAttribute(
        withAttribute(tag, "state", file.isVersion2 ? "initial" : "needs-review-translation"),
        detail, file.isVersion2 ? xliffSuggestion : "mt-suggestion");
  }

  void writeTarget(const XliffTarget &target) {
    const bool isApproved =
        !target.needsReview && std::ranges::all_of(target.gaps, [&](const XliffGap &gap) {
          return !gap.unit || (translationOf(gap) && translationOf(gap)->isApproved);
        });
    if (file.isVersion2 && isTranslated(target))
      replace(target.segmentTag, withState(target.segmentTag.in(file.text), isApproved));
    const std::string tag = file.isVersion2 ? target.tag : withState(target.tag, isApproved);
    replace(target.place,
            std::string(target.lead.in(file.text)) + elementOf(tag, contentOf(target)));
  }

  const XliffFile &file;
  std::span<const std::optional<Translation>> translations;
  std::vector<FormatWarning> warnings;
  std::vector<Edit> edits;
};

} // namespace

WrittenDocument XliffFile::write(std::span<const std::optional<Translation>> translations) const {
  return XliffWriter(*this, translations).write();
}

} // namespace heddle::runtime
