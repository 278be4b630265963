#include "runtime/training/Recipe.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

TEST(Recipe, WarmsUpDecaysAndCoolsDown) {
  Recipe recipe{.steps = 1600, .learningRate = 2, .warmup = 100};
  EXPECT_DOUBLE_EQ(recipe.rateAt(1), 0.02);
  EXPECT_DOUBLE_EQ(recipe.rateAt(100), 2);
  EXPECT_DOUBLE_EQ(recipe.rateAt(1600), 0.5);
  recipe.cooldown = 1000;
  EXPECT_DOUBLE_EQ(recipe.rateAt(400), 1);
  EXPECT_DOUBLE_EQ(recipe.rateAt(1600), 0.0005);
  recipe.warmup = 0;
  EXPECT_DOUBLE_EQ(recipe.rateAt(1101), 1);

  const heddle_settings settings = recipe.settingsAt(2, 8);
  EXPECT_FLOAT_EQ(settings.gradient_scale, 0.125);
  EXPECT_FLOAT_EQ(settings.correction1, 1 / 0.19);
  EXPECT_FLOAT_EQ(settings.correction2, 1 / 0.0396);
  EXPECT_EQ(settings.least_scale, 1);
  recipe.relative = true;
  EXPECT_FLOAT_EQ(recipe.settingsAt(2, 8).least_scale, 0.001);
}

TEST(Recipe, CoolsDownOverAShareOfWhicheverLimitComesFirst) {
  Recipe recipe{.epochs = 4, .cooldownShare = 0.5, .learningRate = 2, .warmup = 0};
  EXPECT_DOUBLE_EQ(recipe.rateAt(21, 2), 2);
  EXPECT_DOUBLE_EQ(recipe.rateAt(31, 3), 1);
  recipe.steps = 80;
  EXPECT_DOUBLE_EQ(recipe.rateAt(31, 3), 1);
  EXPECT_NEAR(recipe.rateAt(80, 3), 0.05, 1e-12);
}

} // namespace
} // namespace heddle::runtime
