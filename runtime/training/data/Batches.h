// Tokens are packed and never padded, so a batch gains nothing from sentences of like length, and
// is a plain random sample.
#pragma once

#include "runtime/training/Recipe.h"
#include "runtime/training/data/Dataset.h"

#include <cstdint>
#include <span>
#include <vector>

namespace heddle::runtime {

/// How far training has come: the epochs that are done, and the pairs done in the current one.
struct Position {
  std::int64_t epoch = 0, pair = 0;
};

/// One rank's part of a batch that is cut into `of` even parts.
struct Shard {
  int index = 0, of = 1;
};

/// Cuts a dataset into batches. A batch depends only on the recipe and the arguments of `take`.
class Batches {
public:
  Batches(const Dataset &data, const Recipe &recipe) : data(data), recipe(recipe) {}

  /// The pairs of `step`, which begins at `position` and moves it on: as many as its tokens allow,
  /// but at least one, and all from one epoch. A shard of them may be empty.
  Batch take(Position &position, std::int64_t step, Shard shard = {});

private:
  void orderEpoch(std::int64_t epoch);
  std::span<const std::int64_t> advance(Position &position);
  [[nodiscard]] std::int64_t budgetAt(std::int64_t pair) const;

  const Dataset &data;
  const Recipe &recipe;
  std::vector<std::int64_t> order;
  std::int64_t orderedEpoch = -1;
};

/// Cuts `examples` into chunks of about equal size, with about `chunkTokens` at most. An example
/// counts with the tokens of its longer side; or, after an instruction, with all but its prefix.
std::vector<std::span<const Example>> chunksOf(std::span<const Example> examples, int chunkTokens);

} // namespace heddle::runtime
