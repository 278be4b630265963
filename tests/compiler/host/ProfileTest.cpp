#include "compiler/target/Costs.h"
#include "dialect/ops/Functions.h"
#include "tests/compiler/SeededModel.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>

namespace heddle::testing {
namespace {

using ::testing::ContainsRegex;

constexpr int attendingLine = __LINE__ + 3;
Tensor attendingModel(Model &model) {
  const Tensor x = embed(parameter("table", {100, 16}, {0, 1}), model.target());
  const Tensor y = attention(x, x, x, {.heads = 2, .mask = Mask::Causal});
  return linear("out", y, 100, Bias::None);
}

TEST(Profile, CountsAKernelsOperationsAndBytes) {
  const SeededModel seeded(attendingModel);
  LoadedModel model = seeded.lowered(Precision::F32);
  std::map<std::string, KernelCosts> kernels;
  findFunction(*model.module, Role::Forward)->walk([&](mlir::func::CallOp call) {
    kernels[costsOf(call).summary] = costsOf(call);
  });

  const KernelCosts &product = kernels.at("linear 16 -> 100");
  EXPECT_EQ(product.operations.perRow, 2 * 16 * 100);
  EXPECT_EQ(product.bytes.fixed, 4 * 16 * 100);
  EXPECT_EQ(product.bytes.perRow, 4 * (16 + 100));
  EXPECT_EQ(kernels.at("attention 2 x 8").operations.perKey, 2 * (16 + 16));
  EXPECT_EQ(kernels.at("rows 16").bytes.fixed, 0) << "only one row of the table is read";
}

TEST(Profile, HearsOfEachCallOnEachDevice) {
  for (const std::string &isa : {runnableIsas().front(), std::string("opencl")}) {
    LoadedProgram program = SeededModel(attendingModel).compile(Precision::F32, {isa});
    runtime::Profile profile("testing");
    runtime::Model model = program.open(isa);
    model.profile = &profile;
    runtime::Runner runner(model);
    const std::vector<Sequence> tokens = {Sequence(100, 1)};
    for (int call = 0; call < 3; call++)
      runner.forward(tokens, tokens);

    const std::string table = profile.table();
    EXPECT_THAT(table, ContainsRegex(fmt::format(
                           "% +3 [ .0-9]+ attention 2 x 8 +ProfileTest.cpp:{} ", attendingLine)));
    EXPECT_THAT(table, ContainsRegex("% +\\(testing\\)"));
    // 100 rows of the product, and 5,050 pairs under the mask.
    EXPECT_EQ(profile.total().operations, 3 * (100 * 3200 + 5050 * 64)) << isa;
  }
}

} // namespace
} // namespace heddle::testing
