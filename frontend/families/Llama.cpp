// Llama (Touvron et al., 2023), and the families that differ from it by a switch or two: Mistral,
// Qwen and Hunyuan. The option and tensor names are those of transformers.
#include "frontend/families/Positions.h"

#include <string>
#include <vector>

namespace heddle {
namespace {

/// What sets a family apart, and the defaults that it has of its own.
struct LlamaVariant {
  /// Of the queries, keys and values; of attention's output; and of the feed-forward.
  bool inputBias = false, outputBias = false, feedForwardBias = false;
  /// Whether each head of the queries and keys is normalised, before or after it turns.
  bool normBeforeRotary = false, normAfterRotary = false;
  /// The keys that a query sees, or 0 for all; and the first layer for which that holds.
  int window = 0, firstWindowedLayer = 0;
  /// 0 divides the model's width among the heads.
  int headWidth = 0;
  double epsilon = 1e-6;
};

struct Llama {
  Model &model;
  LlamaVariant variant;
  int vocabulary = model.option("vocab_size", 32000);
  int width = model.option("hidden_size", 4096);
  int hiddenWidth = model.option("intermediate_size", 11008);
  int layers = model.option("num_hidden_layers", 32);
  int heads = model.option("num_attention_heads", 32);
  int keyValueHeads = model.option("num_key_value_heads", heads);
  int headWidth = model.option("head_dim", variant.headWidth > 0 || heads < 1 ? variant.headWidth
                                                                              : width / heads);
  std::string nonlinearity = model.option("hidden_act", "silu");
  double epsilon = model.option("rms_norm_eps", variant.epsilon);
  double attentionRate = model.option("attention_dropout", 0.0);
  /// A checkpoint of the model without its head has no prefix.
  Scope root = model.stores("embed_tokens.weight") ? "" : "model";

  Tensor frequencies = rotaryFrequencies(model, {"rope_scaling", "rope_parameters"}, headWidth,
                                         model.option("rope_theta", 10000.0));

  static Tensor project(const Scope &s, Tensor x, int outputs, bool biased) {
    return linear(s, x, outputs, biased ? Bias::Learned : Bias::None);
  }

  /// An RMS norm of each head by itself. All heads have the same gains.
  Tensor headNorm(const Scope &s, Tensor x) const {
    Tensor gains = parameter(s / "weight", {headWidth}, {.mean = 1});
    return x / sqrt(groupMean(x * x, headWidth) + epsilon) *
           concat(std::vector(x.width() / headWidth, gains));
  }

  Tensor selfAttention(const Scope &s, Tensor x, int window) const {
    model.ignore((s / "rotary_emb").path()); // Old checkpoints store the frequencies.
    Tensor q = project(s / "q_proj", x, heads * headWidth, variant.inputBias);
    Tensor k = project(s / "k_proj", x, keyValueHeads * headWidth, variant.inputBias);
    Tensor v = project(s / "v_proj", x, keyValueHeads * headWidth, variant.inputBias);
    if (variant.normBeforeRotary) {
      q = headNorm(s / "q_norm", q);
      k = headNorm(s / "k_norm", k);
    }
    q = rotary(q, frequencies);
    k = rotary(k, frequencies);
    if (variant.normAfterRotary) {
      q = headNorm(s / "query_layernorm", q);
      k = headNorm(s / "key_layernorm", k);
    }
    AttentionOptions causal{.heads = heads,
                            .keyValueHeads = keyValueHeads,
                            .mask = Mask::Causal,
                            .dropout = attentionRate,
                            .window = window};
    return project(s / "o_proj", attention(q, k, v, causal), width, variant.outputBias);
  }

  Tensor feedForward(const Scope &s, Tensor x) const {
    bool biased = variant.feedForwardBias;
    Tensor gate = activation(nonlinearity, project(s / "gate_proj", x, hiddenWidth, biased));
    Tensor hidden = gate * project(s / "up_proj", x, hiddenWidth, biased);
    return project(s / "down_proj", hidden, width, biased);
  }

  Tensor table(const Scope &s) const {
    return parameter(s / "weight", {vocabulary, width}, {.deviation = 0.02});
  }

  Tensor logits() const {
    if (model.option("tie_word_embeddings", false))
      model.tie({(root / "embed_tokens.weight").path(), "lm_head.weight"});
    std::vector<bool> windowed =
        windowedLayers(model, "", layers, [&](int i) { return i >= variant.firstWindowedLayer; });

    Tensor x = embed(table(root / "embed_tokens"), model.target());
    for (int i = 0; i < layers; ++i) {
      Scope s = root / "layers" / i;
      x = x + selfAttention(s / "self_attn", rmsNorm(s / "input_layernorm", x, epsilon),
                            windowed[i] ? variant.window : 0);
      x = x + feedForward(s / "mlp", rmsNorm(s / "post_attention_layernorm", x, epsilon));
    }
    return linear(rmsNorm(root / "norm", x, epsilon), table("lm_head"));
  }
};

/// Qwen's config always names a window, which counts only where it is switched on.
LlamaVariant withQwenWindow(Model &model, LlamaVariant variant) {
  if (model.option("use_sliding_window", false)) {
    variant.window = model.option("sliding_window", 4096, /*ifNull=*/0);
    variant.firstWindowedLayer = model.option("max_window_layers", 28);
  }
  return variant;
}

} // namespace

Tensor llama(Model &model) {
  bool biased = model.option("attention_bias", false);
  LlamaVariant variant{.inputBias = biased,
                       .outputBias = biased,
                       .feedForwardBias = model.option("mlp_bias", false)};
  return Llama{model, variant}.logits();
}

Tensor mistral(Model &model) {
  return Llama{model, {.window = model.option("sliding_window", 4096, /*ifNull=*/0)}}.logits();
}

Tensor qwen2(Model &model) {
  return Llama{model, withQwenWindow(model, {.inputBias = true})}.logits();
}

Tensor qwen3(Model &model) {
  bool biased = model.option("attention_bias", false);
  LlamaVariant variant{
      .inputBias = biased, .outputBias = biased, .normBeforeRotary = true, .headWidth = 128};
  return Llama{model, withQwenWindow(model, variant)}.logits();
}

Tensor hunyuan(Model &model) {
  bool biased = model.option("attention_bias", false);
  LlamaVariant variant{
      .inputBias = biased, .outputBias = biased, .normAfterRotary = true, .epsilon = 1e-5};
  return Llama{model, variant}.logits();
}

} // namespace heddle
