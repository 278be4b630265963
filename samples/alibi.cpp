// A translator whose only sense of position is a score function: ALiBi (Press et al., 2022), within
// a sliding window. The compiler knows neither.
//
//   samples/numbers/run.sh alibi samples/alibi.cpp --set window=6
#include <heddle/heddle.h>

#include <cmath>

using namespace heddle;

namespace {

struct AlibiTransformer {
  Model &model;
  int layers = model.option("layers", 6);
  int width = model.option("d_model", 512);
  int innerWidth = model.option("d_ff", 2048);
  int heads = model.option("heads", 8);
  int window = model.option("window", 64);
  int vocabulary = model.option("vocab_size", 32000);
  double rate = model.option("dropout", 0.1);

  Tensor embedding = parameter("embedding", {vocabulary, width}, {.deviation = 1 / sqrt(width)});

  // A key loses in proportion to its distance, at a slope that differs from head to head, and is
  // not seen at all from `window` tokens away. The paper has no keys ahead of the query. Here they
  // take the slopes in reverse order, so that an encoder can tell left from right.
  Tensor alibi(Score s) const {
    Tensor distance = abs(s.queryPosition - s.keyPosition);
    Tensor rank = where(s.keyPosition > s.queryPosition, heads - s.head, s.head + 1);
    Tensor logit = s.value * sqrt(1.0 * heads / width) - distance * pow(2, -8 * rank / heads);
    return where(distance < window, logit, -1e9);
  }

  Tensor attend(const Scope &s, Tensor x, Tensor memory, const AttentionOptions &options) const {
    Tensor q = linear(s / "q", x, width);
    Tensor k = linear(s / "k", memory, width);
    Tensor v = linear(s / "v", memory, width);
    return dropout(linear(s / "out", attention(q, k, v, options), width), rate);
  }

  Tensor selfAttention(const Scope &s, Tensor x, Mask mask) const {
    Tensor normal = layerNorm(s / "norm", x);
    auto score = [&](Score score) { return alibi(score); };
    return x + attend(s, normal, normal, {.heads = heads, .mask = mask, .score = score});
  }

  Tensor crossAttention(const Scope &s, Tensor y, Tensor encoded) const {
    return y + attend(s, layerNorm(s / "norm", y), encoded, {.heads = heads});
  }

  Tensor feedForward(const Scope &s, Tensor x) const {
    Tensor hidden = gelu(linear(s / "inner", layerNorm(s / "norm", x), innerWidth));
    return x + dropout(linear(s / "outer", hidden, width), rate);
  }

  Tensor input(Indices tokens) const {
    return dropout(embed(embedding, tokens) * sqrt(width), rate);
  }

  Tensor logits() const {
    Tensor x = input(model.source());
    for (int i = 0; i < layers; i++) {
      Scope s = Scope("encoder") / i;
      x = feedForward(s / "ffn", selfAttention(s / "self", x, Mask::None));
    }
    x = layerNorm("encoder.norm", x);

    Tensor y = input(model.target());
    for (int i = 0; i < layers; i++) {
      Scope s = Scope("decoder") / i;
      y = selfAttention(s / "self", y, Mask::Causal);
      y = feedForward(s / "ffn", crossAttention(s / "cross", y, x));
    }
    return linear(layerNorm("decoder.norm", y), embedding);
  }
};

Tensor alibiTransformer(Model &model) {
  AlibiTransformer transformer{model};
  if (transformer.window < 1)
    model.reject("the window must hold at least the query's own token");
  return transformer.logits();
}

} // namespace

HEDDLE_MODEL(alibiTransformer)
