// A small model whose trainer has every kind of kernel.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor everyGradient(Model &model) {
  constexpr int width = 72, heads = 4, reach = 6;
  const Tensor table = parameter("table", {model.option("vocab_size", 70), width}, {0, 0.2});
  const Tensor x = embed(table, model.source());
  Tensor y = dropout(embed(table, model.target()), 0.2);

  // As in T5, distances share a few learned biases.
  const Tensor buckets = parameter("buckets", {3, heads}, {0, 1});
  const Tensor bias = generate(heads, reach + 1, [&](Tensor head, Tensor distance) {
    return lookup(buckets, sqrt(distance), head);
  });
  const auto score = [&](Score s) {
    return s.value / 2 + lookup(bias, s.head, s.queryPosition - s.keyPosition);
  };
  y = attention(
      y, y, y,
      {.heads = heads, .mask = Mask::Causal, .score = score, .dropout = 0.1, .window = 21});

  const Tensor memory = linear("memory", x, width / 2, Bias::None);
  y = y + attention(y, memory, memory, {.heads = heads, .keyValueHeads = heads / 2});
  y = linearScan(sigmoid(y), y);
  y = rmsNorm("norm", y - groupMean(y, width / heads), 0.1);

  // On a GPU, the gradient by each of these weights gets another of the larger tiles.
  if (model.option("large", false))
    for (const int outputs : {8200, 16400, 32800})
      y = y * rowMean(1 + tanh(linear(Scope("large") / outputs, rowMean(y), outputs, Bias::None)));
  return linear(y, table);
}

HEDDLE_MODEL(everyGradient)
