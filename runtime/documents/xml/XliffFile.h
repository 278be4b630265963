// The targets that an XLIFF file lacks, and how they are written into it.
#pragma once

#include "runtime/documents/Edits.h"
#include "runtime/documents/xml/XliffInline.h"

namespace heddle::runtime {

/// A segment whose translation is missing.
struct XliffGap {
  XliffContent source;
  /// The index of its unit in the Document. One without letters has none, and is copied.
  std::optional<std::size_t> unit = {};
  /// The bytes of the target's pattern that it replaces. They are a whole <mrk> if it has a tag.
  XmlExtent place = {};
  XmlExtent tag = {};
};

/// A <target> to be written.
struct XliffTarget {
  /// The <target> that there is, or an empty place.
  XmlExtent place = {};
  /// The line break and indentation before a new one.
  XmlExtent lead = {};
  std::string tag = {};
  /// Its content is this with the gaps filled: that of the source, or of a segmented target.
  XmlExtent pattern = {};
  std::vector<XliffGap> gaps = {};
  /// Whether the pattern is the target's, so that a gap which is not filled stays as it is.
  bool isPartial = false;
  /// Whether the target holds a translation that still needs review, whatever is added to it.
  bool needsReview = false;
  /// In XLIFF 2, the start tag of the <segment>, which has the state.
  XmlExtent segmentTag = {};
  std::int64_t line = 0;
};

/// A <trans-unit> or a <unit>. Its targets are written only if one of them gets a translation.
struct XliffUnit {
  std::vector<XliffTarget> targets;
  /// The start tag that should name the target language, if it does not.
  XmlExtent tagWithoutLanguage = {};
};

struct XliffFile {
  [[nodiscard]] WrittenDocument write(std::span<const std::optional<Translation>>) const;

  std::string text;
  XmlEscaper escaper = {};
  bool isVersion2 = false;
  std::string targetLanguage = {};
  std::vector<XliffUnit> units = {};
  std::vector<FormatWarning> warnings = {};
};

} // namespace heddle::runtime
