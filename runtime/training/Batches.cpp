#include "runtime/training/Batches.h"

#include "runtime/training/Random.h"

#include <algorithm>
#include <numeric>

namespace heddle::runtime {
namespace {

/// Keeps apart the random numbers that come from one seed.
enum class Stream : std::uint8_t { Shuffling, Dropout };

std::int64_t longerSide(const Example &example) {
  return std::max(std::ssize(example.source), std::ssize(example.target));
}

} // namespace

std::vector<Example> Batches::take(Position &position, std::int64_t step) {
  if (arrangedEpoch != position.epoch)
    arrange(position.epoch);

  std::vector<Example> examples;
  for (std::int64_t room = budgetAt(position.pair); position.pair < data.size(); ++position.pair) {
    const std::int64_t pair = order[position.pair];
    Example example = data[pair];
    room -= std::ssize(example.target);
    if (room < 0 && !examples.empty())
      return examples;
    example.seed = hashOf(recipe.seed, Stream::Dropout, step, pair);
    examples.push_back(example);
  }
  position = {.epoch = position.epoch + 1};
  return examples;
}

void Batches::arrange(std::int64_t epoch) {
  arrangedEpoch = epoch;
  order.resize(data.size());
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle differs from one standard library to the next.
  for (std::int64_t i = data.size() - 1; recipe.shuffle && i > 0; --i)
    std::swap(order[i], order[hashOf(recipe.seed, Stream::Shuffling, epoch, i) % (i + 1)]);
}

std::int64_t Batches::budgetAt(std::int64_t pair) const {
  // A last step of a sentence or two would jolt the weights just before they are validated, so it
  // shares evenly with the one before. File order is for comparing with other trainers, and stays
  // plain.
  const std::int64_t full = recipe.stepTokens(), ample = full + (full / 2);
  std::int64_t left = 0;
  for (; pair < data.size() && left < ample; ++pair)
    left += std::ssize(data[order[pair]].target);
  return recipe.shuffle && left > full && left < ample ? left / 2 : full;
}

std::vector<std::span<const Example>> chunksOf(std::span<const Example> examples, int chunkTokens) {
  const std::int64_t total = std::transform_reduce(examples.begin(), examples.end(),
                                                   std::int64_t{0}, std::plus(), longerSide);
  const std::int64_t count = (total + chunkTokens - 1) / chunkTokens;

  std::vector<std::span<const Example>> chunks;
  std::int64_t tokens = 0;
  auto begin = examples.begin();
  for (auto end = begin; end != examples.end();) {
    tokens += longerSide(*end++);
    if (tokens * count >= total * (std::ssize(chunks) + 1))
      chunks.emplace_back(std::exchange(begin, end), end);
  }
  return chunks;
}

} // namespace heddle::runtime
