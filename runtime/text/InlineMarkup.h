#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/text/Segment.h"

#include <functional>
#include <vector>

namespace heddle::runtime {

/// Whether the model has a single token for a word.
using IsOneToken = std::function<bool(Text)>;

/// The `known` spans of `line`, and among them the markup that its text has: pairs of tags, of
/// BBCode, of emphasis and of the ends of a Markdown link; an accelerator; and subtitles' breaks.
/// All count code points. Pairs are well nested, and a known end that has no partner becomes
/// Markup.
std::vector<Span> findMarkup(Text line, std::span<const Span> known, const IsOneToken &isOneToken);

} // namespace heddle::runtime
