// A small model with one matrix product, deep enough for its sum to stay a loop.
#include <heddle/heddle.h>

using namespace heddle;

// heddle.h leaves this name to definitions.
static Tensor rotary(Tensor x, int /*headWidth*/) { return x; }

static Tensor product(Model &model) {
  const Tensor table = parameter("table", {128, 512}, {.deviation = 1});
  const Tensor x = embed(table, model.source()), y = embed(table, model.target());
  return linear("out", attention(rotary(y, 2), x, x, {}), 128);
}

HEDDLE_MODEL(product)
