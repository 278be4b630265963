// A small model with one matrix product, which is not its output layer, and so may be in int4.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor innerProduct(Model &model) {
  const Tensor table = parameter("table", {512, 512}, {.deviation = 1});
  const Tensor x = embed(table, model.source()), y = embed(table, model.target());
  return attention(linear("query", y, 512), x, x, {});
}

HEDDLE_MODEL(innerProduct)
