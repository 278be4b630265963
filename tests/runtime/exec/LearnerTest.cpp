#include "runtime/exec/Learner.h"

#include "runtime/exec/CpuDevice.h"
#include "tests/runtime/support/TestFiles.h"
#include "tests/runtime/training/FakeTraining.h"

#include <cmath>
#include <numeric>

namespace heddle::runtime {
namespace {

using testing::Each;
using testing::ElementsAre;

struct LearnerTest : testing::Test {
  heddle_program program = learnable::program();
  CpuDevice device{program, 1};
  Learner learner{Model{program, program.variants[0], device}};
};

TEST_F(LearnerTest, MovesOneParameterAtItsPitch) {
  std::vector<float> table(learnable::vocabulary * learnable::vocabulary);
  std::iota(table.begin(), table.end(), 1);
  learner.upload(HEDDLE_FIRST_MOMENTS, "table", table);
  EXPECT_EQ(learner.download(HEDDLE_FIRST_MOMENTS, "table"), table);
  EXPECT_THAT(learner.download(HEDDLE_FIRST_MOMENTS, "bias"), Each(0));
  const std::vector<float> image = learner.download(HEDDLE_FIRST_MOMENTS);
  EXPECT_THAT((std::array{image[23], image[24], image[31], image[32]}), ElementsAre(24, 0, 0, 25));
  EXPECT_EQ(learner.download(HEDDLE_VALUES, "table")[1], -0.5);

  EXPECT_ERROR(learner.download(HEDDLE_VALUES, "tabel"), "no parameter 'tabel'");
  EXPECT_ERROR(learner.upload(HEDDLE_VALUES, "bias", table), "has 1 x 24 values, not 576");
}

TEST_F(LearnerTest, SumsBothLosses) {
  std::vector<float> bias(learnable::vocabulary);
  bias[learnable::endToken] = std::log(23.0F); // Half of the probability.
  learner.upload(HEDDLE_VALUES, "bias", bias);
  const Sequence sentence{5, 6, learnable::endToken};
  const Loss loss = learner.evaluate(std::array{Example{sentence, sentence}}, 1);
  EXPECT_EQ(loss.tokens, 3);
  EXPECT_NEAR(loss.plain, (2 * std::log(46)) + std::log(2), 1e-5);
  EXPECT_NEAR(loss.smoothed, 3 * ((23 * std::log(46)) + std::log(2)) / 24, 1e-5);

  const Sequence stranger{24, learnable::endToken};
  EXPECT_ERROR(learner.evaluate(std::array{Example{sentence, stranger}}), "token id 24");
}

} // namespace
} // namespace heddle::runtime
