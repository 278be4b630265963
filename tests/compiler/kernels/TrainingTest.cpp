// Compiled trainers against the reference.
#include "compiler/host/WeightImage.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ops/Functions.h"
#include "tests/compiler/Cases.h"
#include "tests/compiler/ReferenceTrainer.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>

namespace heddle::testing {
namespace {

using ::testing::IsEmpty;

TEST(Training, RunsThePapersModel) {
  // More rows than a block of logits or a run of an outer product.
  const Pairs pairs = Pairs::random({{5, 7}, {1, 1}, {70, 11}, {60, 90}, {3, 101}}, 613);
  EXPECT_THAT(checkTraining(*paperCase(Precision::F32).seeded, pairs, runnableIsas().front()),
              IsEmpty());
}

TEST(Training, RunsEveryKernelOnOpenCl) {
  const Case model = everyGradientCase();
  EXPECT_THAT(checkTraining(*model.seeded, model.pairs, "opencl"), IsEmpty());
}

TEST(Training, RunsRandomGraphs) {
  // Set the variable for a longer search.
  const char *wanted = std::getenv("HEDDLE_RANDOM_GRAPHS");
  const std::vector<std::string> isas = runnableIsas();
  for (int seed = 2; seed < 2 + (wanted != nullptr ? std::stoi(wanted) : 1); seed++) {
    const Case graph = randomCase(seed);
    EXPECT_THAT(checkTraining(*graph.seeded, graph.pairs, isas[(seed + 1) % isas.size()]),
                IsEmpty())
        << graph.name;
  }
}

Tensor wideModel(Model &model) {
  const int vocabulary = model.option("vocab_size", 1500);
  const Tensor table = parameter("table", {vocabulary, 7}, {0, 1});
  const Tensor x = dropout(embed(table, model.target()), model.option("dropout", 0.25));
  return linear(x, table) + parameter("bias", {vocabulary}, {});
}

TEST(Training, PreparesTheWeightsThatWouldShip) {
  const SeededModel seeded(wideModel);
  LoadedProgram program =
      seeded.compile(Precision::Int8, {runnableIsas().front()}, Artifact::TrainingProgram);
  runtime::Learner learner(program.open({}));
  const LoadedModel lowered = seeded.loweredTrainer();
  std::string expected(weightOffsets(*lowered.module).back(), '\0');
  writeWeightImage(*lowered.module, lowered.weights, {[&](int64_t offset, std::string_view bytes) {
    bytes.copy(&expected[offset], bytes.size());
  }});
  std::string actual(expected.size(), '\0');
  const runtime::Model &model = learner.prepare();
  model.device.download(std::as_writable_bytes(std::span(actual)), model.weights);
  EXPECT_TRUE(actual == expected);
}

TEST(Training, KeepsOnlyABlockOfTheLogits) {
  const auto bytesPerToken = [](const char *vocabulary) {
    const SeededModel seeded(wideModel, {{"vocab_size", vocabulary}});
    LoadedModel model = seeded.loweredTrainer();
    int64_t end = 0;
    findFunction(*model.module, Role::Gradient)->walk([&](mlir::Operation *op) {
      for (const mlir::Value result : op->getResults())
        if (isActivation(result.getType()) && areaOf(result).kind == Area::Kind::Pool)
          end = std::max(end, offsetOf(result) + widthOf(result) * 4);
    });
    return end;
  };
  EXPECT_EQ(bytesPerToken("100"), bytesPerToken("50000"));
}

TEST(Training, DropsTheRightShareAndNewElementsEachTime) {
  // Each row of the table serves one token, so its gradient is 0 just where that was dropped.
  constexpr int width = 20000;
  const SeededModel seeded([](Model &model) {
    const Tensor x = embed(parameter("table", {2, width}, {1, 0.1}), model.target());
    return linear("out", dropout(dropout(x, 0.3), 0.5), 2);
  });
  const Pairs pairs = {.sources = {{0}}, .targets = {{1, 0}}};
  ReferenceTrainer interpreted(seeded, pairs);
  interpreted.accumulate();
  const std::vector<float> &gradients = interpreted.state(State::Gradients, "table");
  int kept = 0, keptInBoth = 0;
  for (int c = 0; c < width; c++) {
    kept += gradients[c] != 0 ? 1 : 0;
    keptInBoth += gradients[c] != 0 && gradients[width + c] != 0 ? 1 : 0;
  }
  EXPECT_NEAR(1.0 * kept / width, 0.35, 0.01);
  EXPECT_NEAR(1.0 * keptInBoth / width, 0.35 * 0.35, 0.01);
}

} // namespace
} // namespace heddle::testing
