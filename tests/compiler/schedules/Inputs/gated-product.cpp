// A small model whose one matrix product has an epilogue that reads another activation.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor gatedProduct(Model &model) {
  const Tensor x = embed(parameter("table", {128, 512}, {.deviation = 1}), model.target());
  const Tensor gate = embed(parameter("gates", {128, 128}, {.deviation = 1}), model.target());
  return linear("out", x, 128) * softmax(gate);
}

HEDDLE_MODEL(gatedProduct)
