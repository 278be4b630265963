#pragma once

#include "runtime/session/Results.h"

#include <string>

namespace heddle::runtime {

enum class Format : std::uint8_t {
  /// The best translation, or the log-probability.
  Plain,
  /// For each alternative: the line's number, the score and the text, with tabs between.
  Ranked,
  /// An object on a line.
  Json,
  /// The same, with word alignments.
  AlignedJson,
};

/// What to write for a line, with its newline.
std::string formatRecord(const LineResult &line, Format format);
std::string formatRecord(std::int64_t number, const Score &score, Format format);

} // namespace heddle::runtime
