// A deep encoder and a shallow decoder, in which a simpler simple recurrent unit (SSRU; Kim et al.,
// 2019) takes the place of self-attention. A step then costs the same however long the target is.
//
//   samples/numbers/run.sh ssru samples/ssru.cpp --set layers=3 --set decoder_layers=1
#include <heddle/heddle.h>

#include <cmath>

using namespace heddle;

namespace {

struct SsruTransformer {
  Model &model;
  int layers = model.option("layers", 6);
  int decoderLayers = model.option("decoder_layers", 2);
  int width = model.option("d_model", 256);
  int innerWidth = model.option("d_ff", 1536);
  int heads = model.option("heads", 8);
  int vocabulary = model.option("vocab_size", 32000);
  double rate = model.option("dropout", 0.1);

  Tensor embedding = parameter("embedding", {vocabulary, width}, {.deviation = 1 / sqrt(width)});

  Tensor sinusoids = generate(model.maxLength(), width, [&](Tensor position, Tensor column) {
    Tensor even = 2 * floor(column / 2);
    Tensor angle = position / pow(10000, even / width);
    return where(column == even, sin(angle), cos(angle));
  });

  // f = sigmoid(x W_f + b), c = f c' + (1 - f) x W, and the output is relu(c). It is written over
  // whole sequences; the derived decoder carries c from each token to the next.
  Tensor ssru(const Scope &s, Tensor x) const {
    Tensor f = sigmoid(linear(s / "forget", x, width));
    return relu(linearScan(f, (1 - f) * linear(s / "input", x, width, Bias::None)));
  }

  Tensor attend(const Scope &s, Tensor x, Tensor memory) const {
    Tensor q = linear(s / "q", x, width);
    Tensor k = linear(s / "k", memory, width);
    Tensor v = linear(s / "v", memory, width);
    return linear(s / "out", attention(q, k, v, {.heads = heads}), width);
  }

  Tensor feedForward(const Scope &s, Tensor x) const {
    return linear(s / "outer", relu(linear(s / "inner", x, innerWidth)), width);
  }

  Tensor encoderLayer(const Scope &s, Tensor x) const {
    Tensor normal = layerNorm(s / "norm1", x);
    x = x + dropout(attend(s / "self", normal, normal), rate);
    return x + dropout(feedForward(s / "ffn", layerNorm(s / "norm2", x)), rate);
  }

  Tensor decoderLayer(const Scope &s, Tensor y, Tensor encoded) const {
    y = y + dropout(ssru(s / "ssru", layerNorm(s / "norm1", y)), rate);
    y = y + dropout(attend(s / "cross", layerNorm(s / "norm2", y), encoded), rate);
    return y + dropout(feedForward(s / "ffn", layerNorm(s / "norm3", y)), rate);
  }

  Tensor input(Indices tokens) const {
    Tensor scaled = embed(embedding, tokens) * sqrt(width);
    return dropout(scaled + embed(sinusoids, positions(tokens)), rate);
  }

  Tensor logits() const {
    Tensor x = input(model.source());
    for (int i = 0; i < layers; i++)
      x = encoderLayer(Scope("encoder") / i, x);
    x = layerNorm("encoder.norm", x);

    Tensor y = input(model.target());
    for (int i = 0; i < decoderLayers; i++)
      y = decoderLayer(Scope("decoder") / i, y, x);
    return linear(layerNorm("decoder.norm", y), embedding);
  }
};

Tensor ssruTransformer(Model &model) { return SsruTransformer{model}.logits(); }

} // namespace

HEDDLE_MODEL(ssruTransformer)
