#pragma once

#include "runtime/core/Sequence.h"

#include <cstdint>
#include <vector>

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

/// Throws Error if an option is out of range.
void checkOptions(const SearchOptions &options);

/// What one sentence's search must keep to, besides the options of its batch.
struct Constraints {
  /// Unless 0, a lower limit than that of SearchOptions.
  int maxLength = 0;
  /// A token that the translation may not have.
  Token banned = noToken;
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

/// The best hypothesis of a search, with the others that `nBest` asks for.
struct Outcome : Hypothesis {
  /// Best first. There are fewer if fewer finished.
  std::vector<Hypothesis> runnersUp;
};

} // namespace heddle::runtime
