#include "runtime/training/data/Batches.h"

#include "runtime/support/Random.h"

#include <algorithm>
#include <numeric>

namespace heddle::runtime {
namespace {

/// Keeps apart the random numbers that come from one seed.
enum class Stream : std::uint8_t { Shuffling, Dropout, PrefixDropout };

std::int64_t longerSide(const Example &example) {
  if (!example.learnsPrompt)
    return std::ssize(example.source) - example.prefixTokens + std::ssize(example.target);
  return std::max(std::ssize(example.source), std::ssize(example.target));
}

} // namespace

Batch Batches::take(Position &position, std::int64_t step, Shard shard) {
  const std::span<const std::int64_t> all = advance(position);
  const auto workOf = [&](std::int64_t pair) -> std::int64_t { return data.tokens(pair); };
  const std::int64_t total =
      std::transform_reduce(all.begin(), all.end(), std::int64_t{0}, std::plus(), workOf);
  std::vector<std::int64_t> own;
  std::int64_t before = 0;
  for (const std::int64_t pair : all) {
    if ((before + (workOf(pair) / 2)) * shard.of / total == shard.index)
      own.push_back(pair);
    before += workOf(pair);
  }

  Batch batch = data.load(std::move(own));
  for (std::size_t i = 0; i < batch.pairs.size(); ++i) {
    batch.examples[i].seed = hashOf(recipe.seed, Stream::Dropout, step, batch.pairs[i]);
    batch.examples[i].prefixSeed = hashOf(recipe.seed, Stream::PrefixDropout, step);
  }
  return batch;
}

std::span<const std::int64_t> Batches::advance(Position &position) {
  if (orderedEpoch != position.epoch)
    orderEpoch(position.epoch);
  const std::int64_t first = position.pair;
  for (std::int64_t room = budgetAt(first); position.pair < data.size(); ++position.pair) {
    room -= data.targetTokens(order[position.pair]);
    if (room < 0 && position.pair > first)
      return std::span(order).subspan(first, position.pair - first);
  }
  position = {.epoch = position.epoch + 1};
  return std::span(order).subspan(first);
}

void Batches::orderEpoch(std::int64_t epoch) {
  orderedEpoch = epoch;
  order.resize(data.size());
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle differs from one standard library to the next.
  for (std::int64_t i = data.size() - 1; recipe.shuffle && i > 0; --i)
    std::swap(order[i], order[hashOf(recipe.seed, Stream::Shuffling, epoch, i) % (i + 1)]);
}

std::int64_t Batches::budgetAt(std::int64_t pair) const {
  // A last step of a sentence or two would jolt the weights just before they are validated, so it
  // shares evenly with the one before. An unshuffled run is for comparing with other trainers, so
  // its steps are always filled.
  const std::int64_t full = recipe.stepTokens(), ample = full + (full / 2);
  std::int64_t left = 0;
  for (; pair < data.size() && left < ample; ++pair)
    left += data.targetTokens(order[pair]);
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
