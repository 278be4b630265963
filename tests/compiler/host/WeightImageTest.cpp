#include "compiler/host/WeightImage.h"
#include "compiler/transforms/MemoryPlan.h"
#include "dialect/ops/Functions.h"
#include "dialect/reference/Interpreter.h"
#include "runtime/support/Error.h"
#include "tests/compiler/SeededModel.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <mutex>

namespace heddle::testing {
namespace {

/// Several blocks, of which the last ends inside a panel.
constexpr int tallHeight = 5001, tallWidth = 70;

/// Its constants reach each other by rows, as broadcast rows and as whole matrices.
Tensor tallModel(Model &model) {
  const Tensor table = parameter("table", {tallHeight, tallWidth}, {0, 1});
  const Tensor scaled = table * parameter("gain", {tallWidth}, {1, 1});
  const Tensor stored = transpose(parameter("stored", {tallWidth, tallHeight}, {0, 1}));
  const Tensor norms = rowSum(scaled * scaled);
  const Tensor ramp = generate(tallHeight, 1, [](Tensor row, Tensor) { return row / 100; });
  const Tensor mixed = concat({slice(stored, 0, 30), slice(scaled, 30, 40)}) * ramp;
  // `scaled` is needed both before and after the whole of a matrix that is made of it.
  const Tensor normal = scaled / rowMax(transpose(norms));
  const Tensor x = embed(table, model.target());
  return linear(x, normal) + linear(x, mixed) + parameter("bias", {tallHeight}, {});
}

std::string imageOf(decltype(writeWeightImage) write, const LoadedModel &model, int64_t size) {
  std::string image(size, '\0');
  write(*model.module, model.weights, {[&](int64_t offset, std::string_view bytes) {
    ASSERT_LE(offset + std::ssize(bytes), size);
    bytes.copy(&image[offset], bytes.size());
  }});
  return image;
}

TEST(WeightImage, IsWhatTheInterpreterMakesOfWholeMatrices) {
  const SeededModel seeded(tallModel);
  for (const Precision precision : {Precision::Int8, Precision::F32}) {
    const LoadedModel model = seeded.lowered(precision);
    const auto offsets = weightOffsets(*model.module);
    const auto matrices = reference::Interpreter(*model.module, model.weights).run(Role::Prepare);
    auto prepare = findFunction(model.module.get(), Role::Prepare);
    std::string expected(offsets.back(), '\0');
    for (const auto [matrix, type, offset] : llvm::zip(matrices, prepare.getResultTypes(), offsets))
      llvm::copy(layOut(matrix, type), &expected[offset]);
    EXPECT_TRUE(imageOf(writeWeightImage, model, offsets.back()) == expected);
  }
}

TEST(WeightImage, OfATrainerHoldsEachParameter) {
  const SeededModel seeded(tallModel);
  const LoadedModel model = seeded.loweredTrainer();
  const ImageLayout layout(*model.module);
  std::string expected(layout.bytes, '\0');
  for (const auto &[name, type, offset] : layout.parameters) {
    Matrix values(heightOf(type), widthOf(type));
    values.elements = model.weights(name);
    llvm::copy(layOut(values, type), &expected[offset]);
  }
  EXPECT_TRUE(imageOf(writeValueImage, model, layout.bytes) == expected);
}

Tensor tiedModel(Model &model) {
  const Tensor table = parameter("table", {4 * tallHeight, tallWidth}, {0, 1});
  return linear(embed(table, model.target()), table);
}

TEST(WeightImage, ReadsALargeTensorOnceAndInBlocks) {
  const SeededModel seeded(tiedModel);
  LoadedModel model = seeded.lowered(Precision::Int8);
  std::mutex mutex;
  size_t total = 0, largest = 0;
  model.weights =
      Weights([&, all = model.weights](const std::string &name, int64_t first, int64_t count) {
        std::vector<float> values = all(name, first, count);
        const std::scoped_lock lock(mutex);
        total += values.size();
        largest = std::max(largest, values.size());
        return values;
      });
  imageOf(writeWeightImage, model, weightOffsets(*model.module).back());
  EXPECT_EQ(total, 4 * tallHeight * tallWidth);
  EXPECT_LT(largest, total / 4);
}

TEST(WeightImage, FailsWithTheErrorOfTheFirstBadBlock) {
  const SeededModel seeded(tiedModel);
  LoadedModel model = seeded.lowered(Precision::Int8);
  model.weights = Weights([](const std::string &, int64_t first, int64_t count) {
    if (first + count > tallHeight * tallWidth)
      throw Error("{}", first <= tallHeight * tallWidth ? "first" : "later");
    return std::vector<float>(count);
  });
  EXPECT_THAT([&] { imageOf(writeWeightImage, model, weightOffsets(*model.module).back()); },
              ::testing::ThrowsMessage<Error>(::testing::StrEq("first")));
}

} // namespace
} // namespace heddle::testing
