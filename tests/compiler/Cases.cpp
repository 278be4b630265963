#include "tests/compiler/Cases.h"

#include "runtime/exec/Isa.h"

#include <heddle/heddle.h>

extern "C" heddle::Definition heddleDefinition();
extern "C" heddle::Definition everyGradientDefinition();

#include <numbers>

namespace heddle::testing {

using Settings = std::map<std::string, std::string>;

static std::string suffixOf(Precision precision) {
  return precision == Precision::F32 ? "_f32" : precision == Precision::Int8 ? "_int8" : "_int4";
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

Case folderCase(const std::filesystem::path &folder, Precision precision) {
  return {.name = folder.filename().string() + suffixOf(precision),
          .seeded = std::make_shared<SeededModel>(folder),
          .precision = precision,
          .pairs = Pairs::random({{5, 7}, {1, 1}, {70, 11}}, 100)};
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

Expectation Case::expectationOn(const std::string &isa) const {
  Expectation expected = expectation();
  if (isa != "avx2" && isa != "sse2" && !isaNamed(isa).isGpu() && runtime::cpuSupports("avx2")) {
    LoadedProgram program = seeded->compile(precision, {"avx2"});
    expected.elsewhere =
        runtime::Runner(program.open("avx2")).forward(pairs.sources, pairs.targets);
  }
  return expected;
}

Case longAttentionCase(Precision precision) {
  const Definition definition = [](Model &model) {
    const Tensor table = parameter("table", {40, 96}, {0, 1});
    const auto attend = [](Tensor queries, Tensor memory, Mask mask) {
      return attention(queries, slice(memory, 0, 32), slice(memory, 32, 32),
                       {.heads = 6, .keyValueHeads = 2, .mask = mask});
    };
    const Tensor x = embed(table, model.source()), y = embed(table, model.target());
    return linear(attend(attend(y, y, Mask::Causal), attend(x, x, Mask::None), Mask::None), table);
  };
  return {.name = "long_attention",
          .seeded = std::make_shared<SeededModel>(definition),
          .precision = precision,
          .pairs = Pairs::random({{147, 131}, {1, 1}, {16, 17}}, 40)};
}

Case languageModelCase() {
  const Definition definition = [](Model &model) {
    Tensor x = embed(parameter("table", {40, 96}, {0, 1}), model.target());
    x = x / sqrt(groupMean(x * x, 48)) + groupMax(x, 3) + groupMin(x, 96);
    for (const int window : {5, 37}) {
      const Tensor keys = rotary(linear(Scope("keys") / window, x, 32), 16);
      x = attention(x, keys, linear(Scope("values") / window, x, 32),
                    {.heads = 6, .keyValueHeads = 2, .mask = Mask::Causal, .window = window});
    }
    return slice(x, 0, 40);
  };
  return {.name = "language_model",
          .seeded = std::make_shared<SeededModel>(definition),
          .precision = Precision::Int4,
          .pairs = Pairs::random({{1, 171}, {1, 1}, {1, 3}}, 40)};
}

Case extremesCase(const WeightFormat &format) {
  // Inputs of 0 and 255, and weights that are as large as quantisation lets them be, with every
  // pattern of signs in a run of eight. Both are rotated beforehand, which a second rotation
  // undoes.
  const Definition definition = [](Model &model) {
    const auto modulo = [](Tensor x, int divisor) { return x - divisor * floor(x / divisor); };
    const auto bit = [&](Tensor row, Tensor column) {
      return modulo(floor(row / floor(exp(modulo(column, 8) * std::numbers::ln2) + 0.5)), 2);
    };
    const Tensor table = generate(256, 256, bit);
    const Tensor weight =
        generate(256, 256, [&](Tensor row, Tensor column) { return 2 * bit(row, column) - 1; });
    const Tensor rotation = generate(256, 256, [&](Tensor row, Tensor column) {
      const auto bitOf = [&](Tensor x, int place) { return modulo(floor(x / (1 << place)), 2); };
      Tensor negations = bitOf(row, 0) * bitOf(column, 0);
      for (int place = 1; place < 6; place++)
        negations = negations + bitOf(row, place) * bitOf(column, place);
      for (const Tensor &x : {row, column})
        for (int place = 0; place < 3; place++)
          negations = negations + bitOf(x, place) * bitOf(x, place + 3);
      return (floor(row / 64) == floor(column / 64)) * (1 - 2 * modulo(negations, 2)) / 8;
    });
    const Tensor y =
        linear(embed(linear(table, rotation), model.target()), linear(weight, rotation));
    // An output layer is never in int4. A token that sees only itself gets its own value, in bf16.
    return model.option("inner", false) ? attention(y, y, y, {.mask = Mask::Causal, .window = 1})
                                        : y;
  };
  const auto seeded = std::make_shared<SeededModel>(
      definition, Settings{{"inner", &format == &int4Format() ? "true" : "false"}});
  seeded->use(format);
  return {.name = "extremes_" + format.id().str(),
          .seeded = seeded,
          .precision = Precision::Int8,
          .pairs = {.sources = {{0}}, .targets = {{0x00, 0xFF, 0x55, 0x33, 0xCC, 0x13, 0x0F}}},
          .tolerance = 0};
}

} // namespace heddle::testing
