// Compiled code against the reference, on each instruction set that this machine runs and on
// OpenCL.
#include "dialect/ops/Functions.h"
#include "tests/compiler/Cases.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <cmath>
#include <set>

namespace heddle::testing {
namespace {

int64_t launches(Precision precision, bool mish) {
  const Case model = feedForwardCase(precision, mish);
  LoadedModel lowered = model.seeded->lowered(precision);
  auto step = findFunction(*lowered.module, Role::Step);
  return llvm::range_size(step.getOps<mlir::func::CallOp>());
}

TEST(Fusion, AUsersActivationAddsNoLaunch) {
  // The embedding, two products and the candidates; int8 quantises between the products.
  for (const bool mish : {false, true}) {
    EXPECT_EQ(launches(Precision::F32, mish), 4);
    EXPECT_EQ(launches(Precision::Int8, mish), 5);
  }
}

std::vector<std::string> allIsas() {
  std::vector<std::string> isas = runnableIsas();
  isas.emplace_back("opencl");
  return isas;
}

class Kernels : public ::testing::TestWithParam<std::string> {
protected:
  static void expectPasses(const Case &tested) {
    LoadedProgram program = tested.seeded->compile(tested.precision, {GetParam()});
    EXPECT_THAT(check(program.open(GetParam()), tested.expectationOn(GetParam())),
                ::testing::IsEmpty())
        << tested.name;
  }
};

TEST_P(Kernels, RunThePapersModelInF32) { expectPasses(paperCase(Precision::F32)); }
TEST_P(Kernels, RunThePapersModelInInt8) { expectPasses(paperCase(Precision::Int8)); }
TEST_P(Kernels, RunAUsersActivationInF32) { expectPasses(feedForwardCase(Precision::F32)); }
TEST_P(Kernels, RunAUsersActivationInInt8) { expectPasses(feedForwardCase(Precision::Int8)); }
TEST_P(Kernels, MultiplyExtremeBytesExactly) { expectPasses(extremesCase()); }
TEST_P(Kernels, MultiplyExtremePairsExactly) { expectPasses(extremesCase(int8PairsFormat())); }
TEST_P(Kernels, MultiplyExtremeNibblesExactly) { expectPasses(extremesCase(int4Format())); }
TEST_P(Kernels, RunALanguageModelInInt4) { expectPasses(languageModelCase()); }
TEST_P(Kernels, AttendOverManyTiles) { expectPasses(longAttentionCase(Precision::Int8)); }

TEST_P(Kernels, MultiplyAndAttendToASingleColumn) {
  const Definition definition = [](Model &model) {
    const Tensor x = embed(parameter("table", {5, 1}, {0, 1}), model.target());
    return linear("out", attention(x, x, x, {.mask = Mask::Causal}), 5);
  };
  expectPasses({.name = "single_column",
                .seeded = std::make_shared<SeededModel>(definition),
                .precision = Precision::Int8,
                .pairs = Pairs::random({{1, 6}, {1, 1}}, 5)});
}

TEST_P(Kernels, RunRecurrencesAndRotations) {
  if (GetParam() != allIsas().front() && GetParam() != "opencl")
    GTEST_SKIP() << "the CPUs share this schedule";
  const Definition definition = [](Model &model) {
    const Tensor table = parameter("table", {96, 96}, {0, 1});
    const Tensor x = embed(table, model.source()), y = embed(table, model.target());
    const Tensor memory =
        linearScan(sigmoid(x), tokenShift(x, Direction::Backward), Direction::Backward);
    const Tensor state = linearScan(sigmoid(y), rotary(y, 32));
    return attention(state, memory, memory, {}) + tokenShift(state);
  };
  expectPasses({.name = "recurrences",
                .seeded = std::make_shared<SeededModel>(definition),
                .precision = Precision::F32,
                .pairs = Pairs::random({{5, 7}, {1, 1}, {70, 11}}, 96)});
}

TEST_P(Kernels, RunRandomGraphs) {
  // The instruction sets take turns, to keep the test short. Set the variable for a longer search.
  const char *wanted = std::getenv("HEDDLE_RANDOM_GRAPHS");
  const std::vector<std::string> isas = allIsas();
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 10); seed++)
    if (isas[seed / 2 % isas.size()] == GetParam())
      expectPasses(randomCase(seed));
}

TEST_P(Kernels, FindCandidatesAmongTiesBansAndOverflow) {
  constexpr int vocabulary = 4200;
  // The logits after token 0 are flat, those after 1 rise along one lane, and those after 2
  // overflow.
  const SeededModel seeded([](Model &model) {
    const Tensor height =
        generate(vocabulary, 1, [](Tensor row, Tensor) { return where(row == 2, 3e38, row); });
    const Tensor ramp = generate(1, vocabulary, [](Tensor, Tensor column) {
      return 2 + (column == 64 * floor(column / 64)) * column / 100;
    });
    return embed(height, model.target()) * ramp;
  });
  LoadedProgram program = seeded.compile(Precision::F32, {GetParam()});
  runtime::Runner runner(program.open(GetParam()));
  const auto step = [&](runtime::Token token, runtime::Token banned, int count) {
    runtime::Table table;
    table.reset(1);
    table.addRow({token, 0, {0}, {banned}, {{}, table.addRange(0, 1)}});
    return runner.step(table, count);
  };

  const runtime::Candidates flat = step(0, 0, 100);
  EXPECT_EQ(std::set(flat.tokens.begin(), flat.tokens.end()).size(), 100);
  EXPECT_EQ(std::ranges::count(flat.tokens, 0), 0);
  EXPECT_LT(distance(flat.logProbabilities, std::vector(100, -std::log(vocabulary - 1.0F))), 1e-5);

  const auto rising = step(1, 4096, 4).tokens;
  EXPECT_EQ(Sequence(rising.begin(), rising.end()), (Sequence{4160, 4032, 3968, 3904}));
  EXPECT_FALSE(std::isfinite(step(2, runtime::noToken, 2).logProbabilities[0]));
}

TEST_P(Kernels, CarryWhatIsNotANumberThroughInt8) {
  const SeededModel seeded([](Model &model) {
    const Tensor table = generate(8, 8, [](Tensor row, Tensor column) { return 6 - row * column; });
    return linear("out", sqrt(embed(table, model.target())), 8);
  });
  LoadedProgram program = seeded.compile(Precision::Int8, {GetParam()});
  const std::vector<Sequence> tokens = {{0, 1}};
  const std::vector<float> logits =
      runtime::Runner(program.open(GetParam())).forward(tokens, tokens);
  EXPECT_TRUE(std::isfinite(logits[0]));
  EXPECT_TRUE(std::isnan(logits[8]));
}

TEST(Weights, TiedParametersAreOneWhateverTheirDistributions) {
  const SeededModel seeded([](Model &model) {
    model.tie({"table", "out.weight"});
    return linear("out", embed(parameter("table", {8, 8}, {0, 1}), model.target()), 8, Bias::None);
  });
  LoadedModel lowered = seeded.lowered(Precision::F32);
  EXPECT_EQ(findFunction(*lowered.module, Role::Prepare).getNumResults(), 1);
}

INSTANTIATE_TEST_SUITE_P(, Kernels, ::testing::ValuesIn(allIsas()),
                         [](const auto &info) { return info.param; });

} // namespace
} // namespace heddle::testing
