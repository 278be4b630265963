// GPT-2 (Radford et al., 2019), with the option and tensor names of transformers.
#include <heddle/heddle.h>

#include <cmath>
#include <string>

namespace heddle {
namespace {

struct Gpt2 {
  Model &model;
  int vocabulary = model.option("vocab_size", 50257);
  int length = model.option("n_positions", 1024);
  int width = model.option("n_embd", 768);
  int layers = model.option("n_layer", 12);
  int heads = model.option("n_head", 12);
  int hiddenWidth = model.option("n_inner", 4 * width);
  std::string nonlinearity = model.option("activation_function", "gelu_new");
  double epsilon = model.option("layer_norm_epsilon", 1e-5);
  bool scaledByWidth = model.option("scale_attn_weights", true);
  bool scaledByDepth = model.option("scale_attn_by_inverse_layer_idx", false);
  double embeddingRate = model.option("embd_pdrop", 0.1);
  double attentionRate = model.option("attn_pdrop", 0.1);
  double rate = model.option("resid_pdrop", 0.1);
  /// A checkpoint of the model without its head has no prefix.
  Scope root = model.stores("wpe.weight") ? "" : "transformer";

  static Tensor matrix(Scope s, int rows, int columns) {
    return parameter(s / "weight", {rows, columns}, {.deviation = 0.02});
  }

  /// GPT-2 stores its weights as [inputs, outputs].
  static Tensor project(Scope s, Tensor x, int outputs) {
    return linear(x, transpose(matrix(s, x.width(), outputs))) +
           parameter(s / "bias", {outputs}, {});
  }

  Tensor selfAttention(Scope s, Tensor x, int depth) const {
    model.ignore((s / "bias").path()); // The causal mask.
    model.ignore((s / "masked_bias").path());
    double scale =
        (scaledByWidth ? std::sqrt(1.0 * heads / width) : 1) / (scaledByDepth ? depth : 1);
    Tensor qkv = project(s / "c_attn", x, 3 * width);
    Tensor q = slice(qkv, 0, width), k = slice(qkv, width, width), v = slice(qkv, 2 * width, width);
    AttentionOptions causal{.heads = heads,
                            .mask = Mask::Causal,
                            .score = [scale](Score score) { return score.value * scale; },
                            .dropout = attentionRate};
    return project(s / "c_proj", attention(q, k, v, causal), width);
  }

  Tensor feedForward(Scope s, Tensor x) const {
    Tensor hidden = activation(nonlinearity, project(s / "c_fc", x, hiddenWidth));
    return project(s / "c_proj", hidden, width);
  }

  Tensor logits() const {
    if (model.option("tie_word_embeddings", true))
      model.tie({(root / "wte.weight").path(), "lm_head.weight"});

    Tensor x = embed(matrix(root / "wte", vocabulary, width), model.target()) +
               embed(matrix(root / "wpe", length, width), positions(model.target()));
    x = dropout(x, embeddingRate);
    for (int i = 0; i < layers; ++i) {
      Scope s = root / "h" / i;
      x = x + dropout(selfAttention(s / "attn", layerNorm(s / "ln_1", x, epsilon), i + 1), rate);
      x = x + dropout(feedForward(s / "mlp", layerNorm(s / "ln_2", x, epsilon)), rate);
    }
    return linear(layerNorm(root / "ln_f", x, epsilon), matrix("lm_head", vocabulary, width));
  }
};

} // namespace

Tensor gpt2(Model &model) { return Gpt2{model}.logits(); }

} // namespace heddle
