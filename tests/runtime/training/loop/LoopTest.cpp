#include "runtime/training/loop/DataParallel.h"

#include "runtime/training/loop/RunSchedule.h"
#include "runtime/training/loop/Validator.h"
#include "tests/runtime/training/TrainingFixture.h"

#include <atomic>
#include <cmath>

namespace heddle::runtime {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using DataParallelTest = TrainingFixture;
using ValidatorTest = TrainingFixture;

TEST_F(DataParallelTest, ABucketIsSentOnceItIsFinalAndNoSooner) {
  struct Twin : ProcessGroup {
    using ProcessGroup::allReduce;
    [[nodiscard]] int size() const override { return 2; }
    void allReduce(std::span<float> numbers) override {
      for (float &number : numbers)
        number *= 2;
      ++sent;
      sent.notify_one();
    }
    std::atomic<int> sent = 0;
  } group;
  sumGradients(learner, group, [&](const Learner::StageHandler &onStage) {
    learner.upload(HEDDLE_GRADIENTS, "bias", std::vector<float>(24, 1));
    onStage(1);
    group.sent.wait(0);
    learner.upload(HEDDLE_GRADIENTS, "table", std::vector<float>(24 * 24, 3));
  });
  EXPECT_THAT(learner.download(HEDDLE_GRADIENTS, "bias"), Each(2));
  EXPECT_THAT(learner.download(HEDDLE_GRADIENTS, "table"), Each(6));
}

TEST(RunSchedule, ValidatesAtEpochEndsThatAreFarEnoughApart) {
  const Recipe recipe{.batchTokens = 100};
  const auto validatedSteps = [&](std::int64_t epochSteps, std::int64_t validationTokens) {
    const RunSchedule schedule(recipe, 100 * epochSteps, validationTokens);
    std::vector<std::int64_t> steps;
    for (RunState state; steps.size() < 2;) {
      state.targetTokens = 100 * ++state.step;
      state.position.pair = state.step % epochSteps;
      if (schedule.validationDue(state)) {
        schedule.recordValidation(state, 1);
        steps.push_back(state.step);
      }
    }
    return steps;
  };
  EXPECT_THAT(validatedSteps(30, 100), ElementsAre(30, 60));
  EXPECT_THAT(validatedSteps(30, 400), ElementsAre(90, 180));
  EXPECT_THAT(validatedSteps(3, 1), ElementsAre(21, 42));
}

TEST(RunSchedule, LosesPatienceOnlyAfterTheWarmUp) {
  const Recipe recipe{.patience = 2, .warmup = 4};
  const RunSchedule schedule(recipe, 1000, 10);
  RunState state;
  for (const double loss : {5.0, 5.0, 5.0, 5.0, 5.1, 4.0, 4.2, 3.9999}) {
    EXPECT_FALSE(schedule.reasonToEnd(state)) << state.step;
    ++state.step;
    schedule.recordValidation(state, loss);
  }
  EXPECT_THAT(schedule.reasonToEnd(state), testing::Optional(testing::HasSubstr("stopping early")));
}

TEST_F(ValidatorTest, PrefersABetterAverageAndRestoresTheWeights) {
  const Dataset data = makeData(30);
  // The corpus is a copy, which only a positive diagonal translates.
  const auto setDiagonal = [&](float value) {
    std::vector<float> table(learnable::vocabulary * learnable::vocabulary);
    for (int word = 0; word < learnable::vocabulary; ++word)
      table[word * (learnable::vocabulary + 1)] = value;
    learner.upload(HEDDLE_VALUES, "table", table);
    return table;
  };
  const std::vector<float> mean = setDiagonal(3);
  Checkpoints checkpoints(folder.path);
  RunState state;
  checkpoints.save(learner, state);
  for (const float value : {50, 4, 6}) {
    setDiagonal(value);
    state.snapshots.push_back(++state.step);
    checkpoints.saveWeights(Checkpoints::Kind::Snapshot, state.step, learner);
  }
  const std::vector<float> current = setDiagonal(-1);

  recipe.average = 3;
  std::vector<float> winner;
  const ValidationResult result = Validator(data, *tokenizer, recipe, learner)
                                      .validate(state, checkpoints, [&](const ValidationScore &) {
                                        winner = learner.download(HEDDLE_VALUES, "table");
                                      });
  EXPECT_THAT(winner, Pointwise(FloatNear(1e-6), mean));
  EXPECT_EQ(result.score.averaged, 3);
  EXPECT_NEAR(result.score.loss, std::log(1 + (23 * std::exp(-3))), 1e-5);
  EXPECT_NEAR(result.currentLoss, std::log(1 + (23 * std::exp(1))), 1e-5);
  EXPECT_DOUBLE_EQ(result.score.bleu, 100);
  EXPECT_EQ(learner.download(HEDDLE_VALUES, "table"), current);
}

} // namespace
} // namespace heddle::runtime
