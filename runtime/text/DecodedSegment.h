#pragma once

#include "runtime/text/Segment.h"

#include <string>
#include <vector>

namespace heddle::runtime {

/// A Segment that owns its text, and counts code points as the rules do.
struct DecodedSegment {
  /// Byte-order marks are dropped.
  static DecodedSegment of(const Segment &segment);

  /// It has the spans that lie wholly inside, and is no label.
  [[nodiscard]] DecodedSegment slice(std::size_t begin, std::size_t end) const;
  DecodedSegment &operator+=(const DecodedSegment &other);

  std::u32string text = {};
  std::vector<Span> spans = {};
  std::optional<std::int64_t> count = {};
  bool mayBeLabel = false;
};

} // namespace heddle::runtime
