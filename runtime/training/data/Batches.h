// Tokens are packed and never padded, so a batch gains nothing from sentences of like length, and
// is a plain random sample.
#pragma once

#include "runtime/training/Recipe.h"
#include "runtime/training/data/Dataset.h"

#include <cstdint>
#include <span>
#include <vector>

namespace heddle::runtime {

/// How far training has read: whole epochs, and pairs of the next.
struct Position {
  std::int64_t epoch = 0, pair = 0;
};

/// Which of several even parts of a batch.
struct Share {
  int index = 0, of = 1;
};

/// Deals a dataset into steps. What it deals depends only on its arguments.
class Batches {
public:
  Batches(const Dataset &data, const Recipe &recipe) : data(data), recipe(recipe) {}

  /// The pairs of `step`, which begins at `position` and moves it on: as many as its tokens allow,
  /// but at least one, and all from one epoch. A share of them may be empty.
  Batch take(Position &position, std::int64_t step, Share share = {});

private:
  void arrange(std::int64_t epoch);
  std::span<const std::int64_t> advance(Position &position);
  [[nodiscard]] std::int64_t budgetAt(std::int64_t pair) const;

  const Dataset &data;
  const Recipe &recipe;
  std::vector<std::int64_t> order;
  std::int64_t arrangedEpoch = -1;
};

/// Cuts `examples` into even runs of about `chunkTokens` on their longer side.
std::vector<std::span<const Example>> chunksOf(std::span<const Example> examples, int chunkTokens);

} // namespace heddle::runtime
