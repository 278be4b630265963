#include "runtime/training/data/Batches.h"

#include "tests/runtime/training/TrainingFixture.h"

#include <set>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;
using BatchesTest = TrainingFixture;
using DatasetTest = TrainingFixture;

std::int64_t tokensIn(std::span<const Example> examples) {
  std::int64_t tokens = 0;
  for (const Example &example : examples)
    tokens += std::ssize(example.target);
  return tokens;
}

TEST_F(BatchesTest, DropoutFollowsTheStepAndNotTheChunks) {
  const Dataset data = makeData(60);
  const auto gradientAt = [&](std::int64_t step, int chunkTokens) {
    Position position;
    const Batch batch = Batches(data, recipe).take(position, step);
    Learner fresh(model);
    for (const std::span<const Example> chunk : chunksOf(batch.examples, chunkTokens))
      fresh.accumulate(chunk);
    return fresh.download(HEDDLE_GRADIENTS);
  };
  EXPECT_EQ(gradientAt(1, 1000), gradientAt(1, 20));
  EXPECT_NE(gradientAt(1, 1000), gradientAt(2, 1000));
}

TEST_F(BatchesTest, AnEpochHasEveryPairOnceInAnOrderOfItsOwn) {
  const Dataset data = makeData(200);
  recipe.batchTokens = 50;
  recipe.accumulate = 2;
  Batches batches(data, recipe);
  Position position;
  std::array<std::vector<std::int64_t>, 4> orders;
  while (position.epoch < std::ssize(orders)) {
    std::vector<std::int64_t> &order = orders[position.epoch];
    const auto [pairs, examples, tokens] = batches.take(position, 1);
    EXPECT_LE(tokensIn(examples), 100);
    EXPECT_GT(tokensIn(examples), 40) << "an epoch's last step is not left with scraps";
    order.insert(order.end(), pairs.begin(), pairs.end());
  }
  for (const auto &order : orders) {
    EXPECT_EQ(order.size(), 200);
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), 200);
  }
  EXPECT_NE(orders[0], orders[1]);
}

TEST_F(BatchesTest, FileOrderFillsEachStepAndTakesAnOversizedPairAlone) {
  const Dataset data = makeData(9);
  recipe.shuffle = false;
  recipe.batchTokens = 9;
  Batches batches(data, recipe);
  std::vector<std::int64_t> sizes;
  for (Position position; position.epoch == 0;)
    sizes.push_back(tokensIn(batches.take(position, 1).examples));
  EXPECT_THAT(sizes, ElementsAre(2 + 3 + 4, 5, 6, 7, 8, 9, 10));
}

TEST_F(BatchesTest, ShardsMakeUpTheBatchEvenly) {
  const Dataset data = makeData(200);
  recipe.batchTokens = 300;
  const auto take = [&](Shard shard) {
    Position position;
    return Batches(data, recipe).take(position, 1, shard);
  };
  for (const int ranks : {3, 1000}) {
    std::vector<std::int64_t> pairs;
    for (int rank = 0; rank < ranks; ++rank) {
      const Batch shard = take({rank, ranks});
      EXPECT_NEAR(tokensIn(shard.examples), 300.0 / ranks, 15);
      pairs.insert(pairs.end(), shard.pairs.begin(), shard.pairs.end());
    }
    EXPECT_EQ(pairs, take({}).pairs);
  }
}

TEST(Chunks, AreEvenAndBoundTheLongerSide) {
  const Sequence brief(2), lengthy(10);
  for (const Example &example : {Example{brief, lengthy}, Example{lengthy, brief}}) {
    const std::vector<Example> examples(21, example);
    std::vector<std::size_t> sizes;
    for (const std::span<const Example> chunk : chunksOf(examples, 100))
      sizes.push_back(chunk.size());
    EXPECT_THAT(sizes, ElementsAre(7, 7, 7));
    EXPECT_EQ(chunksOf(examples, 3).size(), 21);
  }
}

TEST_F(DatasetTest, HeldOutSourcesAreNotAmongTheRest) {
  Dataset data = makeData(340); // Pairs repeat after 180.
  EXPECT_EQ(data.countUnique(), 20);
  EXPECT_ERROR(data.holdOut(21), "20 have a source that occurs only once");
  const Dataset held = data.holdOut(15);
  std::set<std::string> sources;
  for (const Dataset *part : {&std::as_const(data), &held})
    for (std::int64_t pair = 0; pair < part->size(); ++pair)
      EXPECT_TRUE(sources.insert(part->textsOf(pair).source).second || part == &data);
  EXPECT_EQ(data.size(), 325);
  EXPECT_EQ(sources.size(), 180);
}

} // namespace
} // namespace heddle::runtime
