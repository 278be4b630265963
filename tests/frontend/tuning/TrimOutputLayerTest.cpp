// A trimmed model against the whole one, on the reference interpreter.
#include "frontend/tuning/TrimOutputLayer.h"

#include "dialect/ir/ModelInfo.h"
#include "dialect/reference/Interpreter.h"
#include "frontend/dsl/Trace.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/Parameters.h"
#include "runtime/support/Error.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>
#include <mlir/IR/Verifier.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

constexpr int allTokens = 12, features = 6;

Tensor randomMatrix(const char *name, int rows, int columns) {
  return parameter(name, {rows, columns}, {.deviation = 1});
}

Tensor tokenTable() { return randomMatrix("table", allTokens, features); }

class OutputLayer : public ::testing::Test {
protected:
  void load(Definition definition) {
    model.module = trace(context, definition, nlohmann::json::object(), {});
    model.weights = seedWeights(*model.module, 1);
  }

  /// Most of the tokens that it reads are not kept.
  [[nodiscard]] reference::Matrix logits() const {
    const std::vector<runtime::Sequence> sources{{0}}, targets{{0, 3, 7, 10}};
    return reference::Interpreter(*model.module, model.weights)
        .run(Role::Forward, reference::Batch::of(sources, targets))
        .front();
  }

  void expectSameLogits(Definition definition) {
    load(definition);
    const reference::Matrix whole = logits();
    trimOutputLayer(model, kept);
    ASSERT_TRUE(succeeded(mlir::verify(*model.module)));
    EXPECT_EQ(ModelInfo::read(*model.module).outputTokens, kept);

    const reference::Matrix trimmed = logits();
    ASSERT_EQ(trimmed.width, std::ssize(kept));
    for (int row = 0; row < whole.height; row++)
      for (int column = 0; column < trimmed.width; column++)
        EXPECT_EQ(trimmed(row, column), whole(row, kept[column]));
  }

  const runtime::Sequence kept{0, 1, 4, 5, 11};
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  LoadedModel model;
};

TEST_F(OutputLayer, LeavesATiedTableWholeForTheEmbedding) {
  expectSameLogits([](Model &model) {
    const Tensor y = linear(embed(tokenTable(), model.target()), tokenTable());
    return dropout(tanh(y + parameter("bias", {allTokens}, {.deviation = 1})), 0.1) * 30;
  });
}

TEST_F(OutputLayer, DropsTheWholeOfAWeightThatNothingElseReads) {
  expectSameLogits([](Model &model) {
    const Tensor weight = transpose(randomMatrix("head", features, allTokens));
    return linear(embed(tokenTable(), model.target()), weight) + randomMatrix("bias", 1, allTokens);
  });
  std::vector<std::string> names;
  for (ParameterOp op : parametersOf(*model.module))
    names.push_back(op.getName().str());
  EXPECT_THAT(names,
              ::testing::UnorderedElementsAre("table", "head.kept_columns", "bias.kept_columns"));

  // Blocks of elements are read apart, and need not be whole rows.
  const std::vector<float> all = model.weights("head.kept_columns");
  EXPECT_EQ(model.weights("head.kept_columns", 3, 9), std::vector(&all[3], &all[12]));
}

TEST_F(OutputLayer, FollowsAWeightThatIsComputedFromParameters) {
  expectSameLogits([](Model &model) {
    const Tensor factors = linear(randomMatrix("u", allTokens, 2), randomMatrix("v", features, 2));
    const Tensor weight = factors / sqrt(rowSum(factors * factors));
    return linear(embed(tokenTable(), model.target()), weight);
  });
}

TEST_F(OutputLayer, NamesAnOpWhoseColumnsItCannotChoose) {
  load([](Model &model) {
    const Tensor x = embed(tokenTable(), model.target());
    return concat({x, x});
  });
  EXPECT_THAT([&] { trimOutputLayer(model, kept); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("concat")));
}

} // namespace
} // namespace heddle
