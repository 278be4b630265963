#pragma once

#include "runtime/core/Sequence.h"

#include <cstdint>

namespace heddle::runtime {

constexpr int maxBeamSize = 64;
constexpr float maxLengthPenalty = 10;

struct SearchOptions {
  int beamSize = 4;
  /// A finished hypothesis of t tokens scores its log-probability over t to this power.
  float lengthPenalty = 1;
  /// Most tokens to generate, the end token included. With 0 it grows with the source.
  int maxLength = 0;
  /// How many finished hypotheses to keep, from 1 to `beamSize`.
  int nBest = 1;

  bool operator==(const SearchOptions &) const = default;
};

enum class Ending : std::uint8_t {
  EndToken,
  LengthLimit,
  /// The model gave a score that is not a finite number, and there are no tokens.
  NonFinite,
};

struct Hypothesis {
  /// Without the start and end tokens.
  Sequence tokens;
  double score = 0;
  Ending ending = Ending::EndToken;
};

} // namespace heddle::runtime
