// Layers against their formulas, on the reference interpreter.
#include "tests/compiler/SeededModel.h"

#include <heddle/heddle.h>

#include <gmock/gmock.h>

#include <cmath>
#include <complex>

namespace heddle::testing {
namespace {

/// Token t has the row t + 1, t + 2, and so on.
Tensor counting(Indices tokens, int width) {
  return embed(generate(16, width, [](Tensor row, Tensor column) { return row + column + 1; }),
               tokens);
}

TEST(Layers, RotaryTurnsEachPairByItsAngle) {
  constexpr int heads = 2, half = 3;
  const SeededModel seeded([](Model &model) {
    return rotary(counting(model.target(), 2 * half * heads), 2 * half, 50);
  });
  const Matrix y = seeded.logits({.sources = {{0}}, .targets = {Sequence(40, 0)}});
  for (const int position : {0, 1, 39}) {
    for (int pair = 0; pair < heads * half; pair++) {
      const int i = pair % half, column = pair / half * 2 * half + i;
      const auto turned = std::complex<double>(column + 1, column + half + 1) *
                          std::polar(1.0, position / std::pow(50, 1.0 * i / half));
      EXPECT_NEAR(y(position, column), turned.real(), 1e-4);
      EXPECT_NEAR(y(position, column + half), turned.imag(), 1e-4);
    }
  }
}

TEST(Layers, EachColumnGetsTheReductionOfItsGroup) {
  const SeededModel seeded([](Model &model) {
    const Tensor x = counting(model.target(), 4);
    return concat({groupSum(x, 2), groupMean(x, 4), groupMax(x, 2), groupMin(x, 2)});
  });
  EXPECT_THAT(seeded.logits({.sources = {{0}}, .targets = {{0}}}).elements,
              ::testing::ElementsAre(3, 3, 7, 7, 2.5, 2.5, 2.5, 2.5, 2, 2, 4, 4, 1, 1, 3, 3));
}

TEST(Layers, SoftmaxTakesLargeLogits) {
  const SeededModel seeded([](Model &model) { return softmax(counting(model.target(), 2) + 999); });
  const Matrix y = seeded.logits({.sources = {{0}}, .targets = {{0}}});
  EXPECT_NEAR(y(0, 0), 1 / (1 + std::exp(1)), 1e-6);
  EXPECT_NEAR(y(0, 1), 1 / (1 + std::exp(-1)), 1e-6);
}

TEST(Layers, AWindowCountsTheQuerysOwnToken) {
  const SeededModel seeded([](Model &model) {
    const Tensor x = counting(model.target(), 2);
    return attention(0 * x, x, x, {.mask = Mask::Causal, .window = 2});
  });
  EXPECT_THAT(seeded.logits({.sources = {{0}}, .targets = {{0, 1, 1, 0}}}).elements,
              ::testing::ElementsAre(1, 2, 1.5, 2.5, 2, 3, 1.5, 2.5));
}

TEST(Layers, RecurrencesStartAfreshInEachSequence) {
  const SeededModel seeded([](Model &model) {
    const Tensor x = counting(model.target(), 1);
    return concat({linearScan(0.5, x), linearScan(x, 1), tokenShift(x)});
  });
  EXPECT_THAT(seeded.logits({.sources = {{0}, {0}}, .targets = {{1, 2, 1}, {2}}}).elements,
              ::testing::ElementsAre(2, 1, 0, 4, 4, 2, 4, 9, 3, 3, 1, 0));
}

TEST(Layers, TheSourceCanBeReadBackwards) {
  const SeededModel seeded([](Model &model) {
    const Tensor x = counting(model.source(), 1);
    const Tensor both =
        concat({linearScan(0.5, x, Direction::Backward), tokenShift(x, Direction::Backward)});
    const auto samePlace = [](Score s) { return where(s.queryPosition == s.keyPosition, 0, -1e9); };
    return attention(counting(model.target(), 2), both, both, {.score = samePlace});
  });
  EXPECT_THAT(seeded.logits({.sources = {{0, 1, 3}}, .targets = {{0, 0, 0}}}).elements,
              ::testing::ElementsAre(3, 2, 4, 4, 4, 0));
}

} // namespace
} // namespace heddle::testing
