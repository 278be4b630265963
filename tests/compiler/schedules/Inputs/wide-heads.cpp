// Attention to the source and then to the target, with heads of 128. Keys are not values.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor wideHeads(Model &model) {
  const Tensor table = parameter("table", {128, 256}, {.deviation = 1});
  const Tensor x = embed(table, model.source()), y = embed(table, model.target());
  const Tensor z = attention(y, x, relu(x), {.heads = 2});
  return linear("out", attention(y, z, relu(z), {.heads = 2, .mask = Mask::Causal}), 128);
}

HEDDLE_MODEL(wideHeads)
