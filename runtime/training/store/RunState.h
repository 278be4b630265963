#pragma once

#include "runtime/training/data/Batches.h"
#include "runtime/training/metrics/Report.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Tells one dataset from another. All zeros is none.
struct Fingerprint {
  std::int64_t pairs = 0;
  std::uint32_t checksum = 0;

  bool operator==(const Fingerprint &) const = default;
};

/// What must stay the same, besides the parameters, for a run to be continued.
struct Identity {
  /// A checksum.
  std::uint32_t tokenizer = 0;
  Fingerprint training, validation;
  std::uint64_t seed = 0;
  std::int64_t stepTokens = 0;
  bool shuffle = true;
};

/// The first thing that has changed, in words.
std::optional<std::string> describeChange(const Identity &before, const Identity &now);

/// All that a checkpoint holds besides tensors. Random numbers follow from the seed and the step.
struct RunState {
  Identity identity;
  std::int64_t step = 0, targetTokens = 0;
  Position position;
  double seconds = 0;

  /// `step` and `targetTokens` at the last validation.
  std::int64_t validatedStep = 0, validatedTokens = 0;
  /// The steps whose weights are kept for averaging, oldest first.
  std::vector<std::int64_t> snapshots;
  /// Its step is 0 until there is one.
  Grade best;
  /// The validation loss at its last real fall, and the validations since.
  double plateau = std::numeric_limits<double>::max();
  int stalls = 0;

  /// How the run chose what its flags left open: the training pairs that it held out, and whether
  /// it had the defaults for fine-tuning. A checkpoint that does not say did neither.
  std::int64_t heldOut = 0;
  bool tuning = false;
  /// As the job's. A run of checkpoint format 1 took every line of aligned files for text.
  bool skipsHeaders = false;

  [[nodiscard]] std::string toJson() const;
  static RunState fromJson(const std::string &text);
};

} // namespace heddle::runtime
