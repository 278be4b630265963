// Marian (Junczys-Dowmunt et al., 2018), the model of OPUS-MT.
#include "frontend/families/EncoderDecoder.h"

namespace heddle {

Tensor marian(Model &model) {
  EncoderDecoder net{model, EncoderDecoder::Norm::After, {.vocabulary = 58101}};
  net.sharedEmbedding = model.option("share_encoder_decoder_embeddings", true);
  if (!net.sharedEmbedding)
    net.targetVocabulary = model.option("decoder_vocab_size", net.sourceVocabulary);
  int length = model.option("max_position_embeddings", 1024);
  if (net.width % 2 != 0)
    model.reject("d_model must be even");

  return net.logits([&](Scope stack, Tensor x, Indices tokens) {
    Scope stored = stack / "embed_positions.weight";
    Tensor table = model.stores(stored) ? parameter(stored, {length, net.width}, {})
                                        : sinusoids(length, net.width, 0, net.width / 2);
    return x + embed(table, positions(tokens));
  });
}

} // namespace heddle
