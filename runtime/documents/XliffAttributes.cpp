#include "runtime/documents/XliffAttributes.h"

#include "runtime/support/Language.h"

namespace heddle::runtime {

bool isSameXliffLanguage(std::string_view a, std::string_view b) {
  const auto primary = [](std::string_view tag) {
    tag = tag.substr(0, tag.find_first_of("-_"));
    const std::string_view known = Language::ofTag(tag).code, code = known.empty() ? tag : known;
    return sameName(code, "no") ? "nb" : code;
  };
  const auto script = [](std::string_view tag) {
    tag.remove_prefix(std::min(tag.find_first_of("-_"), tag.size() - 1) + 1);
    tag = tag.substr(0, tag.find_first_of("-_"));
    return tag.size() == 4 ? tag : "";
  };
  return sameName(primary(a), primary(b)) &&
         (script(a).empty() || script(b).empty() || sameName(script(a), script(b)));
}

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

} // namespace heddle::runtime
