// The Transformer of "Attention Is All You Need" (Vaswani et al., 2017), with its section numbers.
//
//   heddle build samples/transformer.cpp --seed 1 -o transformer
#include <heddle/heddle.h>

#include <cmath>

using namespace heddle;

namespace {

struct Transformer {
  Model &model;
  int layers = model.option("layers", 6);
  int width = model.option("d_model", 512);
  int innerWidth = model.option("d_ff", 2048);
  int heads = model.option("heads", 8);
  int vocabulary = model.option("vocab_size", 37000);
  double rate = model.option("dropout", 0.1);

  // 3.4: one matrix embeds the source, embeds the target and predicts the next token.
  Tensor embedding = parameter("embedding", {vocabulary, width}, {.deviation = 1 / sqrt(width)});

  // 3.5: PE(pos, 2i) = sin(pos / 10000^(2i / d)), and PE(pos, 2i + 1) is the cosine.
  Tensor sinusoids = generate(model.maxLength(), width, [&](Tensor position, Tensor column) {
    Tensor even = 2 * floor(column / 2);
    Tensor angle = position / pow(10000, even / width);
    return where(column == even, sin(angle), cos(angle));
  });

  Tensor input(Indices tokens) const {
    Tensor scaled = embed(embedding, tokens) * sqrt(width);
    return dropout(scaled + embed(sinusoids, positions(tokens)), rate);
  }

  // A sublayer's last product starts at a tenth of the usual size; the paper leaves this open. At
  // full size, the first steps of training can make all of the encoder's outputs alike, for good.
  Tensor output(const Scope &s, Tensor x) const {
    Init small = {.deviation = 0.1 * sqrt(2.0 / (x.width() + width))};
    Tensor weight = parameter(s / "weight", {width, x.width()}, small);
    return linear(x, weight) + parameter(s / "bias", {width}, {});
  }

  // 3.2.2: Concat(head_1, ..., head_h) W_O, where head = softmax(Q K^T / sqrt(d_k)) V.
  Tensor multiHead(const Scope &s, Tensor x, Tensor memory, Mask mask) const {
    Tensor q = linear(s / "q", x, width);
    Tensor k = linear(s / "k", memory, width);
    Tensor v = linear(s / "v", memory, width);
    return output(s / "out", attention(q, k, v, {.heads = heads, .mask = mask}));
  }

  // 3.3: max(0, x W_1 + b_1) W_2 + b_2.
  Tensor feedForward(const Scope &s, Tensor x) const {
    return output(s / "outer", relu(linear(s / "inner", x, innerWidth)));
  }

  // 3.1 and 5.4: LayerNorm(x + Dropout(Sublayer(x))).
  Tensor addAndNorm(const Scope &s, Tensor x, Tensor sublayer) const {
    return layerNorm(s, x + dropout(sublayer, rate));
  }

  Tensor encoderLayer(const Scope &s, Tensor x) const {
    x = addAndNorm(s / "norm1", x, multiHead(s / "self", x, x, Mask::None));
    return addAndNorm(s / "norm2", x, feedForward(s / "ffn", x));
  }

  Tensor decoderLayer(const Scope &s, Tensor y, Tensor encoded) const {
    y = addAndNorm(s / "norm1", y, multiHead(s / "self", y, y, Mask::Causal));
    y = addAndNorm(s / "norm2", y, multiHead(s / "cross", y, encoded, Mask::None));
    return addAndNorm(s / "norm3", y, feedForward(s / "ffn", y));
  }

  Tensor logits() const {
    Tensor x = input(model.source());
    for (int i = 0; i < layers; i++)
      x = encoderLayer(Scope("encoder") / i, x);
    Tensor y = input(model.target());
    for (int i = 0; i < layers; i++)
      y = decoderLayer(Scope("decoder") / i, y, x);
    return linear(y, embedding);
  }
};

Tensor transformer(Model &model) { return Transformer{model}.logits(); }

} // namespace

HEDDLE_MODEL(transformer)
