// A small model with rows, products, attention and candidates, and with the scalar functions that
// only some processors have an instruction for.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor everyKernel(Model &model) {
  const Tensor table = parameter("table", {128, 64}, {.deviation = 1});
  const Tensor x = embed(table, model.source()), y = embed(table, model.target());
  const Tensor h = linear("inner", attention(y, x, x, {}), 64);
  return linear("out", floor(h) + erf(h) + tanh(h) + sqrt(abs(h)) * log(1 + exp(h)), 128);
}

HEDDLE_MODEL(everyKernel)
