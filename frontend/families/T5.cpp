// T5 (Raffel et al., 2020) and its v1.1, FLAN and multilingual variants, with the option and tensor
// names of transformers.
#include <heddle/heddle.h>

#include <cmath>
#include <string>

namespace heddle {
namespace {

struct T5 {
  Model &model;
  /// mT5 is T5 v1.1, with that version's defaults.
  bool multilingual = false;
  int vocabulary = model.option("vocab_size", multilingual ? 250112 : 32128);
  int width = model.option("d_model", 512);
  int heads = model.option("num_heads", multilingual ? 6 : 8);
  int headWidth = model.option("d_kv", 64);
  int hiddenWidth = model.option("d_ff", multilingual ? 1024 : 2048);
  int encoderLayers = model.option("num_layers", multilingual ? 8 : 6);
  int decoderLayers = model.option("num_decoder_layers", encoderLayers);
  int buckets = model.option("relative_attention_num_buckets", 32);
  int maxDistance = model.option("relative_attention_max_distance", 128);
  double epsilon = model.option("layer_norm_epsilon", 1e-6);
  double rate = model.option("dropout_rate", 0.1);
  bool tiedHead = model.option("tie_word_embeddings", true);
  bool scaledOutput = !multilingual && model.option("scale_decoder_outputs", tiedHead);

  std::string projection = model.option("feed_forward_proj", multilingual ? "gated-gelu" : "relu");
  bool gated = projection.starts_with("gated-");
  std::string ungated = projection.substr(gated ? projection.find('-') + 1 : 0);
  std::string nonlinearity =
      model.option("dense_act_fn", projection == "gated-gelu" ? "gelu_new" : ungated);

  /// Distances have a bucket each in the first half of `count`, and share ever wider ones after.
  Tensor bucket(Tensor distance, int count) const {
    int exact = count / 2;
    if (exact < 1 || maxDistance <= exact)
      model.reject("relative_attention_num_buckets must be at least 4, and less than twice "
                   "relative_attention_max_distance");
    // Some buckets start exactly on an integer, so this keeps transformers' order of operations.
    Tensor share = log(max(distance, exact) / exact) / std::log(1.0 * maxDistance / exact);
    return where(distance < exact, distance,
                 min(exact + floor(share * (count - exact)), count - 1));
  }

  /// Self-attention that adds a learned bias for each head and key position - query position.
  AttentionOptions relativeAttention(Scope stack, Mask mask) const {
    Tensor learned =
        parameter(stack / "block.0.layer.0.SelfAttention.relative_attention_bias.weight",
                  {buckets, heads}, {.deviation = 1});
    Tensor bias = generate(heads, 2 * maxDistance + 1, [&](Tensor head, Tensor column) {
      Tensor ahead = column - maxDistance;
      int half = buckets / 2;
      Tensor row = mask == Mask::Causal ? bucket(max(-ahead, 0), buckets)
                                        : bucket(abs(ahead), half) + (ahead > 0) * half;
      return lookup(learned, row, head);
    });
    auto score = [this, bias](Score s) {
      return s.value + lookup(bias, s.head, s.keyPosition - s.queryPosition + maxDistance);
    };
    return {.heads = heads, .mask = mask, .score = score, .dropout = rate};
  }

  Tensor multiHead(Scope s, Tensor x, Tensor memory, const AttentionOptions &options) const {
    Tensor q = linear(s / "q", x, heads * headWidth, Bias::None);
    Tensor k = linear(s / "k", memory, heads * headWidth, Bias::None);
    Tensor v = linear(s / "v", memory, heads * headWidth, Bias::None);
    return dropout(linear(s / "o", attention(q, k, v, options), width, Bias::None), rate);
  }

  Tensor selfAttention(Scope s, Tensor x, const AttentionOptions &options) const {
    Tensor normed = rmsNorm(s / "layer_norm", x, epsilon);
    return x + multiHead(s / "SelfAttention", normed, normed, options);
  }

  Tensor crossAttention(Scope s, Tensor y, Tensor encoded) const {
    AttentionOptions unscaled{
        .heads = heads, .score = [](Score score) { return score.value; }, .dropout = rate};
    return y + multiHead(s / "EncDecAttention", rmsNorm(s / "layer_norm", y, epsilon), encoded,
                         unscaled);
  }

  Tensor feedForward(Scope s, Tensor x) const {
    Scope dense = s / "DenseReluDense";
    Tensor normed = rmsNorm(s / "layer_norm", x, epsilon);
    auto widen = [&](Scope name) { return linear(name, normed, hiddenWidth, Bias::None); };
    Tensor hidden = activation(nonlinearity, widen(dense / (gated ? "wi_0" : "wi")));
    if (gated)
      hidden = hidden * widen(dense / "wi_1");
    return x + dropout(linear(dense / "wo", dropout(hidden, rate), width, Bias::None), rate);
  }

  /// The encoder, or the decoder if it is given the encoder's output.
  Tensor stack(Scope s, Indices tokens, int layers, Tensor encoded = {}) const {
    bool decoding = encoded.defined();
    AttentionOptions relative = relativeAttention(s, decoding ? Mask::Causal : Mask::None);
    Tensor x = dropout(embed(table(s / "embed_tokens"), tokens), rate);
    for (int i = 0; i < layers; ++i) {
      Scope layer = s / "block" / i / "layer";
      x = selfAttention(layer / 0, x, relative);
      if (decoding)
        x = crossAttention(layer / 1, x, encoded);
      x = feedForward(layer / (decoding ? 2 : 1), x);
    }
    return dropout(rmsNorm(s / "final_layer_norm", x, epsilon), rate);
  }

  Tensor table(Scope s) const {
    return parameter(s / "weight", {vocabulary, width}, {.deviation = 1});
  }

  Tensor logits() const {
    std::vector<std::string> tied{"shared.weight", "decoder.embed_tokens.weight",
                                  "encoder.embed_tokens.weight"};
    if (tiedHead)
      tied.emplace_back("lm_head.weight");
    model.tie(tied);
    model.ignore("decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight");

    Tensor encoded = stack("encoder", model.source(), encoderLayers);
    Tensor y = stack("decoder", model.target(), decoderLayers, encoded);
    return linear(scaledOutput ? y * (1 / std::sqrt(width)) : y, table("lm_head"));
  }
};

} // namespace

Tensor t5(Model &model) { return T5{model}.logits(); }

Tensor mt5(Model &model) { return T5{model, /*multilingual=*/true}.logits(); }

} // namespace heddle
