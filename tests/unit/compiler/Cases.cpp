#include "tests/unit/compiler/Cases.h"

#include <heddle/heddle.h>

extern "C" heddle::Definition heddleDefinition();
extern "C" heddle::Definition everyGradientDefinition();

namespace heddle::testing {

using Settings = std::map<std::string, std::string>;

static std::string suffixOf(Precision precision) {
  return precision == Precision::F32 ? "_f32" : "_int8";
}

Case paperCase(Precision precision) {
  const Settings settings = {
      {"layers", "2"}, {"d_model", "48"}, {"d_ff", "100"}, {"heads", "3"}, {"vocab_size", "613"}};
  return {.name = "paper" + suffixOf(precision),
          .subject = std::make_shared<Subject>(heddleDefinition(), settings),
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
          .subject =
              std::make_shared<Subject>(definition, Settings{{"mish", mish ? "true" : "false"}}),
          .precision = precision,
          .pairs = Pairs::random({{1, 9}, {1, 1}, {1, 3}}, 10),
          .mostRows = 2048};
}

/// A few awkward pairs, and `more` short ones.
static Case gradientCase(std::string name, int more, const Settings &settings = {}) {
  std::vector<std::pair<int, int>> lengths = {{5, 7}, {1, 1}, {70, 11}, {3, 67}};
  lengths.insert(lengths.end(), more, {1, 8});
  return {.name = std::move(name),
          .subject = std::make_shared<Subject>(everyGradientDefinition(), settings),
          .precision = Precision::Int8,
          .pairs = Pairs::random(lengths, 70)};
}

Case everyGradientCase() { return gradientCase("every_gradient", 40); }
Case largeWeightsCase() { return gradientCase("large_weights", 0, {{"large", "true"}}); }
Case manyTokensCase() { return gradientCase("many_tokens", 520); }

Case extremesCase() {
  // Inputs of 0 and 255, and weights whose pairs are as large as quantisation lets them be.
  const Definition definition = [](Model &model) {
    const auto odd = [](Tensor x) { return x - 2 * floor(x / 2); };
    const Tensor table = generate(
        4, 2048, [&](Tensor row, Tensor column) { return where(row < 2, row, odd(row + column)); });
    const Tensor weight = generate(4, 2048, [&](Tensor row, Tensor column) {
      return where(odd(row), -1, 1) * where(odd(column), 1, where(row < 2, 1, -1));
    });
    return linear(embed(table, model.target()), weight);
  };
  return {.name = "extremes",
          .subject = std::make_shared<Subject>(definition),
          .precision = Precision::Int8,
          .pairs = {.sources = {{0}}, .targets = {{0, 1, 2, 3, 1}}},
          .tolerance = 0};
}

} // namespace heddle::testing
