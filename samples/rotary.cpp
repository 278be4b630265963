// A translator made of the parts of LLaMA: rotary positions (Su et al., 2021), grouped-query
// attention (Ainslie et al., 2023), a gated feed-forward (Shazeer, 2020) and RMS norms.
//
//   samples/numbers/run.sh rotary samples/rotary.cpp
#include <heddle/heddle.h>

#include <cmath>

using namespace heddle;

namespace {

struct RotaryTransformer {
  Model &model;
  int layers = model.option("layers", 6);
  int width = model.option("d_model", 512);
  int innerWidth = model.option("d_ff", 1408);
  int heads = model.option("heads", 8);
  int keyValueHeads = model.option("key_value_heads", 2);
  int vocabulary = model.option("vocab_size", 32000);
  double rate = model.option("dropout", 0.1);

  Tensor embedding = parameter("embedding", {vocabulary, width}, {.deviation = 1 / sqrt(width)});

  // The cache holds the keys and values of `keyValueHeads` heads, with the keys already turned.
  // Positions in two sentences cannot be compared, so cross-attention turns nothing.
  Tensor attend(const Scope &s, Tensor x, Tensor memory, Mask mask, bool turn) const {
    int headWidth = width / heads;
    Tensor q = linear(s / "q", x, heads * headWidth, Bias::None);
    Tensor k = linear(s / "k", memory, keyValueHeads * headWidth, Bias::None);
    Tensor v = linear(s / "v", memory, keyValueHeads * headWidth, Bias::None);
    if (turn) {
      q = rotary(q, headWidth);
      k = rotary(k, headWidth);
    }
    AttentionOptions options = {.heads = heads, .keyValueHeads = keyValueHeads, .mask = mask};
    return dropout(linear(s / "out", attention(q, k, v, options), width, Bias::None), rate);
  }

  Tensor selfAttention(const Scope &s, Tensor x, Mask mask) const {
    Tensor normal = rmsNorm(s / "norm", x);
    return x + attend(s, normal, normal, mask, /*turn=*/true);
  }

  Tensor crossAttention(const Scope &s, Tensor y, Tensor encoded) const {
    return y + attend(s, rmsNorm(s / "norm", y), encoded, Mask::None, /*turn=*/false);
  }

  // SwiGLU: (silu(x W_gate) * x W_up) W_down.
  Tensor feedForward(const Scope &s, Tensor x) const {
    Tensor normal = rmsNorm(s / "norm", x);
    Tensor gate = silu(linear(s / "gate", normal, innerWidth, Bias::None));
    Tensor hidden = gate * linear(s / "up", normal, innerWidth, Bias::None);
    return x + dropout(linear(s / "down", hidden, width, Bias::None), rate);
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
    x = rmsNorm("encoder.norm", x);

    Tensor y = input(model.target());
    for (int i = 0; i < layers; i++) {
      Scope s = Scope("decoder") / i;
      y = selfAttention(s / "self", y, Mask::Causal);
      y = feedForward(s / "ffn", crossAttention(s / "cross", y, x));
    }
    return linear(rmsNorm("decoder.norm", y), embedding);
  }
};

Tensor rotaryTransformer(Model &model) {
  RotaryTransformer transformer{model};
  if (transformer.heads < 1)
    model.reject("there must be at least one head");
  return transformer.logits();
}

} // namespace

HEDDLE_MODEL(rotaryTransformer)
