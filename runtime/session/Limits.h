#pragma once

#include "runtime/search/Search.h"
#include "runtime/text/LineSplitter.h"

#include <cstddef>

/// What a session refuses. The limits of the search itself are in Search.h, and the longest
/// sequence is the model's own.
namespace heddle::runtime {

/// A longer line is dropped as it is read, and reported.
constexpr std::size_t maxLineBytes = LineSplitter::maxBytes;
constexpr int maxBatchSize = 1 << 20;

} // namespace heddle::runtime
