#include "frontend/families/EncoderDecoder.h"

#include <cmath>

namespace heddle {
namespace {

struct Stacks : EncoderDecoder {
  Tensor sublayer(Scope normName, Tensor x, const std::function<Tensor(Tensor)> &f) const {
    if (norm == Norm::Before)
      return x + dropout(f(layerNorm(normName, x)), rate);
    return layerNorm(normName, x + dropout(f(x), rate));
  }

  Tensor multiHead(Scope s, Tensor x, Tensor memory, int heads, Mask mask) const {
    Tensor q = linear(s / "q_proj", x, width);
    Tensor k = linear(s / "k_proj", memory, width);
    Tensor v = linear(s / "v_proj", memory, width);
    Tensor mixed = attention(q, k, v, {.heads = heads, .mask = mask, .dropout = attentionRate});
    return linear(s / "out_proj", mixed, width);
  }

  Tensor feedForward(Scope s, Tensor x, int hiddenWidth) const {
    Tensor hidden = activation(nonlinearity, linear(s / "fc1", x, hiddenWidth));
    return linear(s / "fc2", dropout(hidden, hiddenRate), width);
  }

  Tensor table(Scope s, int vocabulary) const {
    return parameter(s / "weight", {vocabulary, width}, {.deviation = 0.02});
  }

  /// The encoder, or the decoder if it is given the encoder's output.
  Tensor stack(Indices tokens, const Place &place, Tensor encoded = {}) const {
    bool decoding = encoded.defined();
    std::string side = decoding ? "decoder" : "encoder";
    int layers = model.option(side + "_layers", 12);
    int heads = model.option(side + "_attention_heads", 16);
    int hiddenWidth = model.option(side + "_ffn_dim", 4096);
    Scope s = root / side;
    model.ignore((s / "version").path());

    Tensor x =
        embed(table(s / "embed_tokens", decoding ? targetVocabulary : sourceVocabulary), tokens);
    x = dropout(place(s, scaledEmbedding ? x * std::sqrt(width) : x, tokens), rate);
    for (int i = 0; i < layers; ++i) {
      Scope layer = s / "layers" / i;
      x = sublayer(layer / "self_attn_layer_norm", x, [&](Tensor h) {
        return multiHead(layer / "self_attn", h, h, heads, decoding ? Mask::Causal : Mask::None);
      });
      if (decoding)
        x = sublayer(layer / "encoder_attn_layer_norm", x, [&](Tensor h) {
          return multiHead(layer / "encoder_attn", h, encoded, heads, Mask::None);
        });
      x = sublayer(layer / "final_layer_norm", x,
                   [&](Tensor h) { return feedForward(layer, h, hiddenWidth); });
    }
    return norm == Norm::Before ? layerNorm(s / "layer_norm", x) : x;
  }

  void tieEmbeddings() const {
    std::string shared = (root / "shared.weight").path();
    std::string source = (root / "encoder.embed_tokens.weight").path();
    std::vector<std::string> tied{(root / "decoder.embed_tokens.weight").path()};
    // transformers unties the two inputs along with the head, if it has a table for each.
    if (sharedEmbedding && (tiedHead || !model.stores(source)))
      tied = {shared, tied.front(), source};
    else if (sharedEmbedding)
      model.ignore(shared);
    if (tiedHead)
      tied.emplace_back("lm_head.weight");
    model.tie(tied);
  }
};

} // namespace

Tensor EncoderDecoder::logits(const Place &place) const {
  const Stacks stacks{*this};
  stacks.tieEmbeddings();
  Tensor y = stacks.stack(model.target(), place, stacks.stack(model.source(), place));
  Tensor scores = linear(y, stacks.table("lm_head", targetVocabulary));
  if (!model.stores("final_logits_bias"))
    return scores;
  return scores + parameter("final_logits_bias", {1, targetVocabulary}, {});
}

Tensor sinusoids(int rows, int width, int first, int steps) {
  int half = width / 2;
  return generate(rows, width, [&](Tensor row, Tensor column) {
    Tensor i = where(column < half, column, column - half);
    Tensor angle = (row + first) * exp(i * (-std::log(10000.0) / steps));
    return where(column < half, sin(angle), cos(angle));
  });
}

} // namespace heddle
