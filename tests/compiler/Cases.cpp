#include "tests/compiler/Cases.h"

#include <heddle/heddle.h>

extern "C" heddle::Definition heddleDefinition();
extern "C" heddle::Definition everyGradientDefinition();

#include <numbers>

namespace heddle::testing {

using Settings = std::map<std::string, std::string>;

static std::string suffixOf(Precision precision) {
  return precision == Precision::F32 ? "_f32" : "_int8";
}

Case paperCase(Precision precision) {
  const Settings settings = {
      {"layers", "2"}, {"d_model", "48"}, {"d_ff", "100"}, {"heads", "3"}, {"vocab_size", "613"}};
  return {.name = "paper" + suffixOf(precision),
          .seeded = std::make_shared<SeededModel>(heddleDefinition(), settings),
          .precision = precision,
          .pairs = Pairs::random({{5, 7}, {1, 1}, {70, 11}, {8, 17}}, 613)};
}

Case feedForwardCase(Precision precision, bool mish) {
  const Definition definition = [](Model &model) {
    const Tensor x = embed(parameter("table", {10, 256}, {0, 1}), model.target());
    const Tensor h = linear("inner", x, 1040);
    return linear("outer", model.option("mish", false) ? h * tanh(log(1 + exp(h))) : h, 10);
  };
  return {.name = "feed_forward" + suffixOf(precision),
          .seeded = std::make_shared<SeededModel>(definition,
                                                  Settings{{"mish", mish ? "true" : "false"}}),
          .precision = precision,
          .pairs = Pairs::random({{1, 9}, {1, 1}, {1, 3}}, 10),
          .mostRows = 2048};
}

/// A few awkward pairs, and `more` short ones.
static Case gradientCase(std::string name, int more, const Settings &settings = {}) {
  std::vector<std::pair<int, int>> lengths = {{5, 7}, {1, 1}, {70, 11}, {3, 67}};
  lengths.insert(lengths.end(), more, {1, 8});
  return {.name = std::move(name),
          .seeded = std::make_shared<SeededModel>(everyGradientDefinition(), settings),
          .precision = Precision::Int8,
          .pairs = Pairs::random(lengths, 70)};
}

Case everyGradientCase() { return gradientCase("every_gradient", 40); }
Case largeWeightsCase() { return gradientCase("large_weights", 0, {{"large", "true"}}); }
Case manyTokensCase() { return gradientCase("many_tokens", 520); }

Case extremesCase() {
  // Inputs of 0 and 255, and weights that are as large as quantisation lets them be, with every
  // pattern of signs in a run of eight.
  const Definition definition = [](Model &model) {
    const auto modulo = [](Tensor x, int divisor) { return x - divisor * floor(x / divisor); };
    const auto bit = [&](Tensor row, Tensor column) {
      return modulo(floor(row / floor(exp(modulo(column, 8) * std::numbers::ln2) + 0.5)), 2);
    };
    const Tensor table = generate(256, 1024, bit);
    const Tensor weight =
        generate(256, 1024, [&](Tensor row, Tensor column) { return 2 * bit(row, column) - 1; });
    return linear(embed(table, model.target()), weight);
  };
  return {.name = "extremes",
          .seeded = std::make_shared<SeededModel>(definition),
          .precision = Precision::Int8,
          .pairs = {.sources = {{0}}, .targets = {{0x00, 0xFF, 0x55, 0x33, 0xCC, 0x13, 0x0F}}},
          .tolerance = 0};
}

} // namespace heddle::testing
