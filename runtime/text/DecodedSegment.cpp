#include "runtime/text/DecodedSegment.h"

#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

DecodedSegment DecodedSegment::of(const Segment &segment) {
  DecodedSegment decoded{.count = segment.count, .mayBeLabel = segment.mayBeLabel};
  std::size_t done = 0;
  const auto decodeUpTo = [&](std::size_t offset) {
    std::ranges::remove_copy(decodeUtf8(segment.text.substr(done, offset - done)),
                             std::back_inserter(decoded.text), U'\ufeff');
    done = offset;
    return decoded.text.size();
  };
  decoded.spans.reserve(segment.spans.size());
  for (const Span &span : segment.spans)
    decoded.spans.push_back(
        {.begin = decodeUpTo(span.begin), .end = decodeUpTo(span.end), .kind = span.kind});
  decodeUpTo(segment.text.size());
  return decoded;
}

DecodedSegment DecodedSegment::slice(std::size_t begin, std::size_t end) const {
  DecodedSegment part{.text = text.substr(begin, end - begin), .count = count};
  for (auto span = std::ranges::lower_bound(spans, begin, {}, &Span::begin);
       span != spans.end() && span->end <= end; ++span)
    part.spans.push_back(
        {.begin = span->begin - begin, .end = span->end - begin, .kind = span->kind});
  return part;
}

DecodedSegment &DecodedSegment::operator+=(const DecodedSegment &other) {
  for (const auto &[begin, end, kind] : other.spans)
    spans.push_back({.begin = text.size() + begin, .end = text.size() + end, .kind = kind});
  text += other.text;
  return *this;
}

} // namespace heddle::runtime
