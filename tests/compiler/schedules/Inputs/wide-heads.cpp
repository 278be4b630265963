// Attention with heads of 128, whose keys are not its values.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor wideHeads(Model &model) {
  const Tensor table = parameter("table", {128, 256}, {.deviation = 1});
  const Tensor x = embed(table, model.source()), y = embed(table, model.target());
  return linear("out", attention(y, x, relu(x), {.heads = 2}), 128);
}

HEDDLE_MODEL(wideHeads)
