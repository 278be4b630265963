// Each op's gradient against finite differences, on the reference interpreter.
#include "tests/compiler/ReferenceTrainer.h"

#include <heddle/heddle.h>

#include <gtest/gtest.h>

#include <limits>

namespace heddle::testing {
namespace {

constexpr int vocabulary = 5, width = 4;

Tensor learned(const char *name, const std::vector<int> &shape) {
  return parameter(name, shape, {.deviation = 0.7});
}

Tensor target(Model &model) {
  return embed(learned("target", {vocabulary, width}), model.target());
}
Tensor source(Model &model) {
  return embed(learned("source", {vocabulary, width}), model.source());
}
Tensor logits(Tensor x) { return linear("out", x, vocabulary); }

template <Tensor (*Function)(Tensor, Tensor)>
Tensor arithmetic(Model &model) {
  return logits(Function(target(model), learned("other", {width})));
}

Tensor attend(Model &model, Tensor memory, const AttentionOptions &options) {
  const int shared = options.keyValueHeads != 0 ? options.keyValueHeads : options.heads;
  return logits(attention(linear("q", target(model), 2 * options.heads),
                          linear("k", memory, 2 * shared), linear("v", memory, 3 * shared),
                          options));
}

struct Rule {
  const char *name;
  Definition definition;
};

// clang-format off
const std::vector<Rule> rules = {
    {"add_subtract", arithmetic<[](Tensor x, Tensor y) { return (x + y) * (y - -x); }>},
    {"divide", arithmetic<[](Tensor x, Tensor y) { return x / (2 + y * y); }>},
    {"min_max", arithmetic<[](Tensor x, Tensor y) { return max(x, y) - 2 * min(x, -y); }>},
    {"where", arithmetic<[](Tensor x, Tensor y) { return where(x < y, x * y, y) + floor(x) * y; }>},
    {"abs_sqrt", arithmetic<[](Tensor x, Tensor y) { return sqrt(abs(x + y) + 0.5); }>},
    {"exp_log", arithmetic<[](Tensor x, Tensor y) { return log(1 + exp(x * y)); }>},
    {"pow", arithmetic<[](Tensor x, Tensor y) { return pow(1 + x * x, y) + pow(x, 3) + pow(0 * x, 0.5); }>},
    {"tanh_erf", arithmetic<[](Tensor x, Tensor y) { return tanh(x + y) * erf(x); }>},
    {"sin_cos", arithmetic<[](Tensor x, Tensor y) { return sin(x) * cos(x + y); }>},
    {"reduce", arithmetic<[](Tensor x, Tensor y) {
      return rowSum(x * x) * y + rowMax(x + y) * x - rowMin(x) * y;
    }>},
    {"slice_concat", arithmetic<[](Tensor x, Tensor y) {
      return concat({slice(x * y, 1, 2), x, slice(x, 3, 1)});
    }>},
    {"norm", arithmetic<[](Tensor x, Tensor) { return layerNorm("norm", x, 0.1); }>},
    {"drop", arithmetic<[](Tensor x, Tensor y) { return dropout(x, 0.4) + y * dropout(x, 0.4); }>},
    {"tied", [](Model &model) {
      const Tensor table = learned("table", {vocabulary, width}) * 0.5;
      return linear(embed(table, model.target()) + embed(table, positions(model.target())), table);
    }},
    {"self_attention", [](Model &model) {
      return attend(model, target(model), {.heads = 2, .mask = Mask::Causal});
    }},
    {"grouped_cross_attention", [](Model &model) {
      const Tensor x = source(model);
      return attend(model, attention(x, x, x, {}), {.heads = 4, .keyValueHeads = 2});
    }},
    {"rotary", arithmetic<[](Tensor x, Tensor y) { return rotary(x * y, 2) * rotary(x, 4, 10); }>},
    {"groups", arithmetic<[](Tensor x, Tensor y) {
      return groupSum(x * y, 2) * x + groupMax(x, 2) * groupMin(x, 4) + softmax(x) * groupMean(x, 1);
    }>},
    {"learned_frequencies", arithmetic<[](Tensor x, Tensor) { return rotary(x, learned("turns", {2})); }>},
    {"windowed_attention", [](Model &model) {
      return attend(model, target(model), {.heads = 2, .mask = Mask::Causal, .dropout = 0.3, .window = 2});
    }},
    {"scan", arithmetic<[](Tensor x, Tensor y) {
      return linearScan(sigmoid(x), x * y) * linearScan(y, tokenShift(x)) + linearScan(x, 1);
    }>},
    {"backward_scan", [](Model &model) {
      const Tensor x = source(model), next = tokenShift(x, Direction::Backward);
      return attend(model, linearScan(tanh(next), x, Direction::Backward), {});
    }},
    {"constants", [](Model &model) {
      const Tensor a = learned("a", {3, 2}), b = learned("b", {2, width});
      const Tensor weight = linear(a, transpose(b)) * rowMax(a) + learned("c", {1});
      const Tensor both = concat({slice(weight, 0, 1), slice(weight, 1, 3) * rowSum(weight)});
      return logits(linear(target(model), both));
    }},
    {"generate", [](Model &model) {
      const Tensor table = learned("table", {3, 2});
      return logits(embed(generate(vocabulary, width, [&](Tensor row, Tensor column) {
        return sin(lookup(table, row - 1, column / 2)) * lookup(table, column, 0);
      }), model.target()));
    }},
    {"attention_with_all_keys_masked", [](Model &model) {
      // Only the first query sees keys. The others' masks replace the score, or are added to it.
      const auto score = [bias = learned("bias", {1, 5})](Score s) {
        const Tensor plain = s.value + lookup(bias, 0, s.keyPosition), query = s.queryPosition;
        const Tensor masked = where(query < 2, -1e9, where(query < 3, plain - 1e9, std::numeric_limits<float>::lowest()));
        return where(query < 1, plain, masked);
      };
      return attend(model, source(model), {.score = score});
    }},
    {"scored_attention_with_dropout", [](Model &model) {
      const auto score = [bias = learned("bias", {2, 5})](Score s) {
        return tanh(s.value) * lookup(bias, 1, 0) + lookup(bias, s.head, s.keyPosition - s.queryPosition + 2);
      };
      return attend(model, source(model), {.heads = 2, .mask = Mask::Causal, .score = score, .dropout = 0.3});
    }},
};
// clang-format on

class Gradient : public ::testing::TestWithParam<Rule> {
protected:
  const SeededModel seeded{GetParam().definition};
  const Pairs pairs = Pairs::random({{4, 3}, {1, 1}, {2, 5}}, vocabulary);
};

TEST_P(Gradient, AgreesWithFiniteDifferences) {
  ReferenceTrainer interpreted(seeded, pairs), probe(seeded, pairs);
  interpreted.accumulate();
  for (const std::string &name : interpreted.parameters()) {
    std::vector<float> slopes;
    for (float &value : probe.state(State::Values, name)) {
      constexpr float step = 2e-3F;
      const float middle = std::exchange(value, value + step);
      const double above = probe.accumulate();
      value = middle - step;
      slopes.push_back(static_cast<float>((above - probe.accumulate()) / (2 * step)));
      value = middle;
    }
    EXPECT_LT(distance(interpreted.state(State::Gradients, name), slopes), 2e-3) << name;
  }
}

// Compiling is slow, so these are only the rules that the paper's model and random graphs lack.
TEST(CompiledGradient, AgreesWithTheReference) {
  const Pairs pairs = Pairs::random({{11, 3}, {1, 1}, {2, 12}}, vocabulary);
  for (const auto &[name, definition] : std::span(rules).last(4))
    EXPECT_EQ(checkTraining(SeededModel(definition), pairs, runnableIsas().front()),
              std::vector<std::string>{})
        << name;
}

INSTANTIATE_TEST_SUITE_P(, Gradient, ::testing::ValuesIn(rules),
                         [](const auto &info) { return info.param.name; });

} // namespace
} // namespace heddle::testing
