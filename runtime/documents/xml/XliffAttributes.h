// What the attributes of an XLIFF file say of its targets.
#pragma once

#include "runtime/documents/xml/XmlTree.h"

namespace heddle::runtime {

/// The subState of a machine's translation in XLIFF 2, which has no state for one.
constexpr std::string_view xliffSuggestion = "heddle:mt-suggestion";

/// How far a target has come, in the terms of either version.
enum class XliffStage : std::uint8_t {
  Unstated,
  /// It still has to be translated.
  New,
  /// It is a suggestion, or needs review.
  Draft,
  Translated,
  /// It has been reviewed or signed off.
  Final,
};

/// For XLIFF 2.
XliffStage stageOfSegment(const XmlNode &segment);
/// For XLIFF 1.
XliffStage stageOfTransUnit(const XmlNode &unit, const XmlNode &target);

/// Tools may number the units anew at each export, so a resource's name is better than an id.
std::string nameOfXliffUnit(const XmlNode &unit);

/// The start tag, but for its state, of a target in `language`. `target` is null if it is new.
std::string tagOfXliffTarget(const XmlNode &source, const XmlNode *target,
                             std::string_view language, std::string_view file);

} // namespace heddle::runtime
