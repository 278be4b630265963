// A small model, and mistakes that authors make. The comment on a line names the flaw that it has.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor withFlaw(const std::string &flaw, Tensor x) {
  if (flaw == "cancellation") {
    const Tensor far = x + 3000;
    const Tensor squares = rowSum(far * far) / x.width();
    const Tensor square = pow(rowMean(far), 2);
    const Tensor variance = squares - square; // cancellation
    return x * variance;
  }
  if (flaw == "logarithm") {
    const Tensor discarded = where(x > 0, sqrt(x), 0);
    const Tensor kept = log(x); // logarithm
    return discarded + kept;
  }
  if (flaw == "root") {
    const Tensor root = sqrt(x); // root
    return where(x > 0, root, 0);
  }
  if (flaw == "staircase") {
    const Tensor rounded = floor(x * 65536) / 65536; // staircase
    return x + rounded;
  }
  if (flaw == "outlier") {
    const Tensor scale = generate(1, x.width(), [](Tensor, Tensor c) { return where(c, 1, 1000); });
    const Tensor weight = parameter("uneven.weight", {x.width(), x.width()}, {0, 0.5});
    return linear(x * scale, weight / scale); // outlier
  }
  return x;
}

static Tensor flawed(Model &model) {
  if (model.option("keep", false))
    model.keepInF32("uneven");
  const Tensor x = embed(parameter("table", {20, 32}, {0, 1}), model.target());
  const Tensor h = withFlaw(model.option("flaw", "none"), linear("inner", x, 32));
  return linear("out", h, 20);
}

HEDDLE_MODEL(flawed)
