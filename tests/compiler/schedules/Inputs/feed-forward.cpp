// Two products of a megabyte or two: one with short panels, and one with long ones.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor widenAndNarrow(Model &model) {
  const Tensor x = embed(parameter("table", {128, 256}, {.deviation = 1}), model.target());
  return linear("out", relu(linear("in", x, 2048)), 128);
}

HEDDLE_MODEL(widenAndNarrow)
