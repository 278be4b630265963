// Gemma 2 and the text half of Gemma 3 (Gemma Team, 2024 and 2025), with the option and tensor
// names of transformers.
#include "frontend/families/Positions.h"

#include <cmath>
#include <string>
#include <vector>

namespace heddle {
namespace {

struct Gemma {
  Model &model;
  int version;
  /// Where the options and the tensors are. A model that can also see nests both.
  Scope config = "", root = "model", head = "lm_head";

  template <class Value, class... IfNull>
  Value option(const std::string &name, const Value &fallback, IfNull... ifNull) const {
    return model.option((config / name).path(), fallback, ifNull...);
  }

  int vocabulary = option("vocab_size", version == 2 ? 256000 : 262208);
  int width = option("hidden_size", 2304);
  int hiddenWidth = option("intermediate_size", 9216);
  int layers = option("num_hidden_layers", 26);
  int heads = option("num_attention_heads", 8);
  int keyValueHeads = option("num_key_value_heads", 4);
  int headWidth = option("head_dim", 256);
  std::string nonlinearity = option<std::string>("hidden_activation", "gelu_pytorch_tanh");
  double epsilon = option("rms_norm_eps", 1e-6);
  Bias bias = option("attention_bias", false) ? Bias::Learned : Bias::None;
  double attentionRate = option("attention_dropout", 0.0);
  double scoreScale = 1 / std::sqrt(option("query_pre_attn_scalar", 256.0));
  double scoreCap = version == 2 ? option("attn_logit_softcapping", 50.0, /*ifNull=*/0.0) : 0;
  double logitCap = option("final_logit_softcapping", version == 2 ? 30.0 : 0.0, /*ifNull=*/0.0);
  /// All layers have the window but the last of each `period`.
  int window = option("sliding_window", 4096, /*ifNull=*/0);
  int period = version == 2 ? 2 : option("sliding_window_pattern", 6);

  /// In Gemma 3, the layers that see far turn more slowly.
  Tensor frequencies(bool windowed) const {
    Scope scaling = config / "rope_scaling", all = config / "rope_parameters";
    if (version == 2)
      return rotaryFrequencies(model, {scaling, all}, headWidth, option("rope_theta", 1e4));
    if (windowed)
      return rotaryFrequencies(model, {all / "sliding_attention"}, headWidth,
                               option("rope_local_base_freq", 1e4));
    return rotaryFrequencies(model, {scaling, all / "full_attention"}, headWidth,
                             option("rope_theta", 1e6));
  }

  /// Bends `x` smoothly into the range from -cap to cap, unless `cap` is 0.
  static Tensor softCap(Tensor x, double cap) { return cap > 0 ? tanh(x / cap) * cap : x; }

  /// A gain is stored as its difference from 1.
  static Tensor gains(const Scope &s, int count) {
    return 1 + parameter(s / "weight", {count}, {});
  }

  Tensor norm(const Scope &s, Tensor x) const {
    return x * (1 / sqrt(rowMean(x * x) + epsilon)) * gains(s, width);
  }

  /// The same for each head by itself. All heads have the same gains.
  Tensor headNorm(const Scope &s, Tensor x) const {
    return x / sqrt(groupMean(x * x, headWidth) + epsilon) *
           concat(std::vector(x.width() / headWidth, gains(s, headWidth)));
  }

  Tensor selfAttention(const Scope &s, Tensor x, bool windowed) const {
    Tensor turning = frequencies(windowed);
    Tensor q = linear(s / "q_proj", x, heads * headWidth, bias);
    Tensor k = linear(s / "k_proj", x, keyValueHeads * headWidth, bias);
    Tensor v = linear(s / "v_proj", x, keyValueHeads * headWidth, bias);
    if (version == 3) {
      q = headNorm(s / "q_norm", q);
      k = headNorm(s / "k_norm", k);
    }
    q = rotary(q, turning);
    k = rotary(k, turning);
    AttentionOptions causal{
        .heads = heads,
        .keyValueHeads = keyValueHeads,
        .mask = Mask::Causal,
        .score = [this](Score score) { return softCap(score.value * scoreScale, scoreCap); },
        .dropout = attentionRate,
        .window = windowed ? window : 0};
    return linear(s / "o_proj", attention(q, k, v, causal), width, bias);
  }

  Tensor feedForward(const Scope &s, Tensor x) const {
    Tensor gate = activation(nonlinearity, linear(s / "gate_proj", x, hiddenWidth, Bias::None));
    Tensor hidden = gate * linear(s / "up_proj", x, hiddenWidth, Bias::None);
    return linear(s / "down_proj", hidden, width, Bias::None);
  }

  Tensor table(const Scope &s) const {
    return parameter(s / "weight", {vocabulary, width}, {.deviation = 0.02});
  }

  Tensor logits() const {
    if (option("use_bidirectional_attention", false))
      model.reject("with use_bidirectional_attention, this model embeds text and cannot write any");
    if (model.option("tie_word_embeddings", true))
      model.tie({(root / "embed_tokens.weight").path(), (head / "weight").path()});
    std::vector<bool> windowed = windowedLayers(
        model, config, layers, [&](int i) { return period < 1 || (i + 1) % period != 0; });

    Tensor x = embed(table(root / "embed_tokens"), model.target()) * std::sqrt(width);
    for (int i = 0; i < layers; ++i) {
      Scope s = root / "layers" / i;
      Tensor seen = selfAttention(s / "self_attn", norm(s / "input_layernorm", x), windowed[i]);
      x = x + norm(s / "post_attention_layernorm", seen);
      Tensor thought = feedForward(s / "mlp", norm(s / "pre_feedforward_layernorm", x));
      x = x + norm(s / "post_feedforward_layernorm", thought);
    }
    return softCap(linear(norm(root / "norm", x), table(head)), logitCap);
  }
};

} // namespace

Tensor gemma2(Model &model) { return Gemma{model, 2}.logits(); }

Tensor gemma3Text(Model &model) { return Gemma{model, 3}.logits(); }

Tensor gemma3(Model &model) {
  for (const Scope &s : {Scope(), Scope("model")})
    for (const char *part : {"vision_tower", "multi_modal_projector"})
      model.ignore((s / part).path());
  // transformers has saved the text half under each of these names.
  for (const char *root : {"model.language_model", "language_model"})
    if (model.stores(Scope(root) / "embed_tokens.weight"))
      return Gemma{model, 3, "text_config", root,
                   model.stores("lm_head.weight") ? "lm_head" : "language_model.lm_head"}
          .logits();
  return Gemma{model, 3, "text_config", "language_model.model", "language_model.lm_head"}.logits();
}

} // namespace heddle
