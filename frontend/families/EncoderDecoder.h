// The encoder and decoder that Marian, BART and M2M100 share, with the option and tensor names of
// transformers. They differ in their positions and in where their norms are.
#pragma once

#include <heddle/heddle.h>

#include <functional>
#include <string>

namespace heddle {

struct EncoderDecoder {
  enum class Norm : std::uint8_t {
    After,  ///< norm(x + f(x))
    Before, ///< x + f(norm(x)), and a norm at the end of each stack
  };
  struct Defaults {
    int vocabulary;
    const char *activation = "gelu";
    bool scaledEmbedding = false;
    double attentionDropout = 0;
  };

  /// Turns the embedded `tokens` into the input of a stack's first layer.
  using Place = std::function<Tensor(Scope stack, Tensor embedded, Indices tokens)>;

  Tensor logits(const Place &place) const;

  Model &model;
  Norm norm;
  Defaults defaults;

  int sourceVocabulary = model.option("vocab_size", defaults.vocabulary);
  int targetVocabulary = sourceVocabulary;
  bool sharedEmbedding = true;
  int width = model.option("d_model", 1024);
  std::string nonlinearity = model.option("activation_function", defaults.activation);
  bool scaledEmbedding = model.option("scale_embedding", defaults.scaledEmbedding);
  bool tiedHead = model.option("tie_word_embeddings", true);
  double rate = model.option("dropout", 0.1);
  double attentionRate = model.option("attention_dropout", defaults.attentionDropout);
  double hiddenRate = model.option("activation_dropout", 0.0);
  /// A checkpoint of the model without its head has no prefix.
  Scope root = model.stores("encoder.layers.0.fc1.weight") ? "" : "model";
};

/// [rows, width]: the sines of (row + first) x 10000^(-i / steps) for each i below half the width,
/// and then the cosines.
Tensor sinusoids(int rows, int width, int first, int steps);

} // namespace heddle
