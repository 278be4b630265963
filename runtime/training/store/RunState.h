#pragma once

#include "runtime/training/Recipe.h"
#include "runtime/training/data/Batches.h"
#include "runtime/training/metrics/Report.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Tells one dataset from another. It is all zeros where there is no dataset.
struct Fingerprint {
  std::int64_t pairs = 0;
  std::uint32_t checksum = 0;

  bool operator==(const Fingerprint &) const = default;
};

/// What must stay the same, besides the parameters, for a run to be continued.
struct Identity {
  /// The checksum of the tokenizer and the source prefix.
  std::uint32_t tokenizer = 0;
  Fingerprint training, validation;
  std::uint64_t seed = 0;
  std::int64_t stepTokens = 0;
  bool shuffle = true;
};

/// Describes the first difference between two identities, if there is any.
std::optional<std::string> describeChange(const Identity &before, const Identity &now);

/// All that a checkpoint holds besides tensors. Random numbers follow from the seed and the step.
struct RunState {
  Identity identity;
  /// The settings in force, with the number of pairs that were in fact held out.
  Recipe recipe;
  std::int64_t step = 0, targetTokens = 0;
  Position position;
  double seconds = 0;

  /// The values of `step` and `targetTokens` at the last validation.
  std::int64_t validatedStep = 0, validatedTokens = 0;
  /// The steps whose weights are kept for averaging, oldest first.
  std::vector<std::int64_t> snapshots;
  /// The best validation so far. Its step is 0 until there has been one.
  ValidationScore best;
  /// The validation loss when it last made progress, and the number of validations since then.
  double plateau = std::numeric_limits<double>::max();
  int stalls = 0;

  [[nodiscard]] std::string toJson() const;
  /// Reads the state of a checkpoint of any format. Not every checkpoint stores its recipe, and
  /// `modelDefaults` is what a new run of the same model would start with.
  static RunState fromJson(const std::string &text, const Recipe &modelDefaults = {});
};

} // namespace heddle::runtime
