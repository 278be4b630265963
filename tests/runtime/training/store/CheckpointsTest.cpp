#include "runtime/training/store/Checkpoints.h"

#include "tests/runtime/training/TrainingFixture.h"

#include <cmath>

namespace heddle::runtime {
namespace {

using CheckpointsTest = TrainingFixture;

TEST_F(CheckpointsTest, RefuseAnotherModelAndWeightsThatOverflowed) {
  Checkpoints checkpoints(folder.path);
  RunState state;
  state.step = 1;
  checkpoints.save(learner, state);

  heddle_training training = *program.training;
  std::vector parameters(learner.parameters().begin(), learner.parameters().end());
  training.parameters = parameters.data();
  heddle_program other = program;
  other.training = &training;
  Learner changed({other, program.variants[0], device});
  const auto resume = [&](const Identity &identity) {
    return checkpoints.resume(changed, identity, [](const std::string &) {});
  };
  EXPECT_EQ(resume({})->step, 1);
  Identity retokenized;
  retokenized.tokenizer = 1;
  EXPECT_ERROR(resume(retokenized), "another tokenizer");
  training.parameter_count = 1;
  EXPECT_ERROR(resume({}), "has 2 parameter tensors, not 1");
  parameters[0].columns = 20;
  EXPECT_ERROR(resume({}), "'table' is [24, 24], not [24, 20]");
  parameters[0].name = "chair";
  EXPECT_ERROR(resume({}), "no parameter 'chair'");

  learner.upload(HEDDLE_SECOND_MOMENTS, "bias", std::vector<float>(24, INFINITY));
  state.step = 2;
  EXPECT_ERROR(checkpoints.save(learner, state), "step 2: parameter 'bias'");
  EXPECT_FALSE(exists(folder.path / "training/checkpoint-000000002.safetensors"));
}

TEST_F(CheckpointsTest, GiveTheRecipeOfTheNewestThatIsSoundWithoutItsLimits) {
  Checkpoints checkpoints(folder.path);
  const auto stored = [&] { return checkpoints.defaultRecipe({.learningRate = 7}); };
  RunState state;
  checkpoints.save(learner, state);
  EXPECT_EQ(stored().learningRate, 7) << "a run that took no step binds nothing";
  EXPECT_FALSE(checkpoints.hasProgress());

  for (const double rate : {0.25, 0.75}) {
    ++state.step;
    state.recipe = {.steps = 9, .cooldown = 3, .holdOut = 4, .learningRate = rate, .tuning = true};
    checkpoints.save(learner, state);
  }
  EXPECT_TRUE(checkpoints.hasProgress());
  EXPECT_EQ(stored().learningRate, 0.75);
  EXPECT_EQ(stored().holdOut, 4);
  EXPECT_TRUE(stored().tuning && stored().skipsHeaders);
  EXPECT_EQ(stored().steps + stored().cooldown, 0);

  const std::string newest = "training/checkpoint-000000002.safetensors";
  std::string bytes = test::readFile(folder.path / newest);
  folder.write(newest, bytes.replace(bytes.find("0.75"), 4, "9.75"));
  EXPECT_EQ(stored().learningRate, 0.25);
}

TEST(RunState, MigratesAStateThatHasNoRecipe) {
  const Recipe forTuning = Recipe::forTuning(3e-4, 0);
  nlohmann::json state = nlohmann::json::parse(RunState().toJson());
  state.erase("recipe");
  state["tuning"] = true;
  state["heldOut"] = 12;
  const Recipe format2 = RunState::fromJson(state.dump(), forTuning).recipe;
  EXPECT_EQ(format2.learningRate, 3e-4);
  EXPECT_EQ(format2.batchTokens, 320);
  EXPECT_EQ(format2.holdOut, 12);
  EXPECT_TRUE(format2.skipsHeaders);

  for (const char *key : {"tuning", "heldOut", "skipsHeaders"})
    state.erase(key);
  const Recipe format1 = RunState::fromJson(state.dump(), forTuning).recipe;
  EXPECT_EQ(format1.learningRate, 0.001);
  EXPECT_EQ(format1.batchTokens, 2048);
  EXPECT_EQ(format1.holdOut, 0);
  EXPECT_FALSE(format1.skipsHeaders);
}

} // namespace
} // namespace heddle::runtime
