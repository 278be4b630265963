// The simulation behind a build's probe, against the reference interpreter.
#include "compiler/probe/Simulation.h"
#include "tests/compiler/Cases.h"

#include <heddle/heddle.h>

#include <gtest/gtest.h>

#include <atomic>

namespace heddle::testing {
namespace {

Simulation simulationOf(const LoadedModel &model, const Pairs &pairs) {
  return {*model.module, model.weights, reference::Batch::of(pairs.sources, pairs.targets)};
}

void expectSimulates(const Case &tested) {
  const Simulation simulation = simulationOf(tested.seeded->model(), tested.pairs);
  const Matrix logits =
      tested.precision == Precision::F32 ? simulation.exactLogits() : simulation.logitsKeeping({});
  EXPECT_LE(distance(logits.elements, tested.expectation().logits), tested.tolerance)
      << tested.name;
}

/// Its table is tied, takes several blocks of rows, and ends inside a tile.
constexpr int streamedHeight = 9001, streamedWidth = 72;
Tensor streamedModel(Model &model) {
  const Tensor table = parameter("table", {streamedHeight, streamedWidth}, {0, 1});
  const Tensor turned = transpose(parameter("turned", {streamedWidth, streamedWidth}, {0, 0.1}));
  return linear(linear(embed(table, model.target()), turned), table);
}

Case streamedCase(Precision precision) {
  return {.name = "tied",
          .seeded = std::make_shared<SeededModel>(streamedModel),
          .precision = precision,
          .pairs = Pairs::random({{1, 14}, {1, 5}}, streamedHeight)};
}

TEST(Simulation, GivesTheReferencesLogits) {
  for (const Precision precision : {Precision::F32, Precision::Int8}) {
    expectSimulates(paperCase(precision));
    expectSimulates(streamedCase(precision));
  }
  for (int seed = 0; seed < 12; seed++)
    expectSimulates(randomCase(seed));
}

TEST(Simulation, IsExactOnlyWithEveryWeightKept) {
  const Case tied = streamedCase(Precision::Int8);
  const Simulation simulation = simulationOf(tied.seeded->model(), tied.pairs);
  const std::vector<float> exact = simulation.exactLogits().elements;
  EXPECT_EQ(simulation.logitsKeeping({"table", "turned"}).elements, exact);
  EXPECT_GT(distance(simulation.logitsKeeping({"table"}).elements, exact), 1e-3);
}

TEST(Simulation, ReadsALargeWeightOnceAndInBlocks) {
  const Case tied = streamedCase(Precision::Int8);
  LoadedModel model = tied.seeded->model();
  std::atomic<int64_t> elements = 0;
  model.weights = Weights([&, all = model.weights](const auto &name, int64_t first, int64_t count) {
    EXPECT_LT(count, streamedHeight * streamedWidth / 2);
    elements += name == "table" ? count : 0;
    return all(name, first, count);
  });
  EXPECT_EQ(simulationOf(model, tied.pairs).logitsKeeping({}).width, streamedHeight);
  // The output layer reads every row, and the embedding a few.
  EXPECT_LT(elements, (streamedHeight + 100) * streamedWidth);
}

} // namespace
} // namespace heddle::testing
