// Seeded random graphs of DSL ops, at awkward sizes.
#include "tests/compiler/Cases.h"

#include <heddle/heddle.h>

#include <array>
#include <random>

namespace heddle::testing {
namespace {

constexpr int vocabulary = 23;

class RandomGraph {
public:
  explicit RandomGraph(Model &model) : model(model), random(model.option("seed", 0)) {}

  Tensor logits() {
    source = grow(model.source(), 4);
    return linear(name(), grow(model.target(), 10), vocabulary);
  }

private:
  int below(int limit) { return static_cast<int>(random() % limit); }
  int anyWidth() { return std::array{1, 3, 16, 37, 64, 70, 128}.at(below(7)); }
  Scope name() { return Scope("p") / parameters++; }
  Tensor learned(const std::vector<int> &shape) { return parameter(name(), shape, {0, 1}); }

  /// Each op takes the last value, so that none is dead, and any earlier ones besides.
  Tensor grow(Indices tokens, int ops) {
    const int width = anyWidth();
    values = {embed(learned({vocabulary, width}), tokens) +
              embed(learned({40, width}), positions(tokens))};
    while (ops-- > 0)
      values.push_back(next(values.back()));
    return source.defined() ? attend(values.back(), source, Mask::None) + values.back()
                            : values.back();
  }

  /// Something that broadcasts with `x`.
  Tensor partner(Tensor x) {
    const Tensor earlier = values[below(static_cast<int>(values.size()))];
    if (earlier.width() == x.width() || earlier.width() == 1 || x.width() == 1)
      return earlier;
    return below(2) == 0 ? learned({x.width()}) : linear(name(), earlier, x.width());
  }

  Tensor unary(Tensor x) {
    switch (below(10)) {
    case 0:
      return relu(x) - 0.3;
    case 1:
      return gelu(x);
    case 2:
      return geluTanh(x);
    case 3:
      return silu(x);
    case 4:
      return log(1 + exp(-abs(x)));
    case 5:
      return sqrt(x * x + 1);
    case 6:
      return sin(x) * cos(2 * x);
    case 7:
      return pow(abs(x) + 1, 0.7) + pow(0 * x, 0.05) - pow(tanh(x), 3);
    case 8:
      return where((x > 0 && !(x >= 1e3)) || (x < -1e3) == 1, x, 0.1 * x);
    default:
      return x * (x <= 0) / 2;
    }
  }

  Tensor binary(Tensor a, Tensor b) {
    switch (below(5)) {
    case 0:
      return a + b;
    case 1:
      return a * sigmoid(b);
    case 2:
      return a / (1 + abs(b));
    case 3:
      return max(a, b);
    default:
      return min(a, 1) - b;
    }
  }

  Tensor attend(Tensor x, Tensor memory, Mask mask) {
    const int shared = 1 + below(2), heads = shared * (1 + below(3));
    const int keyWidth = std::array{1, 6, 16, 40}.at(below(4)), valueWidth = anyWidth();
    AttentionOptions options = {.heads = heads, .keyValueHeads = shared, .mask = mask};
    if (below(2) == 0)
      options.score = [bias = learned({heads, 9})](Score s) {
        return tanh(s.value) + lookup(bias, s.head, s.keyPosition - s.queryPosition + 4);
      };
    const Tensor query = linear(name(), x, heads * keyWidth);
    Tensor key = linear(name(), memory, shared * keyWidth);
    if (below(2) == 0)
      key = key - rowMean(key);
    Tensor value = linear(name(), memory, shared * valueWidth);
    if (below(3) == 0)
      value = attention(value, value, value, {.mask = mask});
    return linear(name(), unary(attention(query, key, value, options)), x.width());
  }

  Tensor next(Tensor x) {
    switch (below(10)) {
    case 0:
      return linear(name(), x, anyWidth());
    case 1:
      return linear(x, transpose(learned({x.width(), anyWidth()})) / x.width());
    case 2:
      return unary(x);
    case 3:
    case 4:
      return binary(x, partner(x));
    case 5:
      return below(2) == 0 ? layerNorm(name(), x, 0.1) : rmsNorm(name(), x, 0.1);
    case 6:
      return binary(x, below(2) == 0 ? rowMax(x) : rowMin(unary(x)));
    case 7: {
      const int first = below(x.width());
      return slice(x, first, 1 + below(x.width() - first));
    }
    case 8:
      return concat({values[below(static_cast<int>(values.size()))], x});
    default:
      return x + attend(x, x, source.defined() ? Mask::Causal : Mask::None);
    }
  }

  Model &model;
  std::mt19937 random;
  int parameters = 0;
  Tensor source;
  std::vector<Tensor> values;
};

} // namespace

Case randomCase(int seed) {
  const std::map<std::string, std::string> settings = {{"seed", std::to_string(seed)}};
  const Definition definition = [](Model &model) { return RandomGraph(model).logits(); };
  return {.name = "random_" + std::to_string(seed),
          .seeded = std::make_shared<SeededModel>(definition, settings),
          .precision = seed % 3 == 0 ? Precision::Int8 : Precision::F32,
          .pairs = Pairs::random({{3, 9}, {1, 1}, {18, 4}}, vocabulary)};
}

} // namespace heddle::testing
