#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/text/DecodedSegment.h"

#include <functional>
#include <vector>

namespace heddle::runtime {

/// Whether the model has a single token for a word.
using IsOneToken = std::function<bool(Text)>;

/// The spans of `segment`, and among them the markup that its text has: pairs of tags, of BBCode,
/// of emphasis and of the ends of a Markdown link; an accelerator; and subtitles' breaks. Pairs are
/// well nested, and an end of the segment's own that has no partner becomes Markup.
std::vector<Span> findMarkup(const DecodedSegment &segment, const IsOneToken &isOneToken);

} // namespace heddle::runtime
