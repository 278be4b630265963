#include "runtime/documents/xml/XliffAttributes.h"

#include "runtime/documents/xml/XmlWriting.h"
#include "runtime/support/Language.h"

#include <fmt/format.h>

#include <set>

namespace heddle::runtime {

XliffStage stageOfSegment(const XmlNode &segment) {
  const std::string_view state = segment.attribute("state");
  if (state == "reviewed" || state == "final")
    return XliffStage::Final;
  if (state == "initial")
    return segment.attribute("subState") == xliffSuggestion ? XliffStage::Draft : XliffStage::New;
  // Files that keep no states hold people's translations too, although the default is "initial".
  return state.empty()           ? XliffStage::Unstated
         : state == "translated" ? XliffStage::Translated
                                 : XliffStage::Draft;
}

XliffStage stageOfTransUnit(const XmlNode &unit, const XmlNode &target) {
  const std::string_view state = target.attribute("state"), approved = unit.attribute("approved");
  const std::string_view qualifier = target.attribute("state-qualifier");
  if (state == "new" || state == "needs-translation" || state == "needs-l10n")
    return XliffStage::New;
  if (state.starts_with("needs-"))
    return XliffStage::Draft;
  if (state == "final" || state == "signed-off" || approved == "yes")
    return XliffStage::Final;
  if (state == "translated")
    return XliffStage::Translated;
  const bool isSuggested = qualifier.ends_with("-suggestion") || qualifier == "leveraged-mt" ||
                           qualifier == "fuzzy-match" || qualifier.starts_with("rejected-");
  return !state.empty() || isSuggested || approved == "no" ? XliffStage::Draft
                                                           : XliffStage::Unstated;
}

std::string nameOfXliffUnit(const XmlNode &unit) {
  for (const std::string_view attribute : {"resname", "name", "id"})
    if (!unit.attribute(attribute).empty())
      return fmt::format("{:.200}", unit.attribute(attribute));
  return "";
}

std::string tagOfXliffTarget(const XmlNode &source, const XmlNode *target,
                             std::string_view language, std::string_view file) {
  const std::string_view sourceTag = source.startTag().in(file);
  std::string tag = target ? std::string(target->startTag().in(file))
                           : fmt::format("<{}target>", prefixOfTag(sourceTag));
  if (const std::string_view named = target ? target->attribute("xml:lang") : "";
      !named.empty() && !language.empty() && !isSameLanguage(named, language))
    tag = withoutAttribute(tag, "xml:lang");

  // The source's codes need its namespaces, and its text needs its treatment of spaces.
  std::set<std::string_view> present;
  for (const SpelledAttribute &attribute : attributesOfTag(tag))
    present.insert(attribute.name);
  std::string inherited;
  for (const auto &[name, whole, value] : attributesOfTag(sourceTag))
    if ((name.starts_with("xmlns") || name == "xml:space") && !present.contains(name))
      inherited += whole.in(sourceTag);
  tag.insert(1 + nameOfTag(tag).size(), inherited);
  return tag;
}

} // namespace heddle::runtime
