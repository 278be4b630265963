// M2M100 (Fan et al., 2021), which is also the model of NLLB.
#include "frontend/families/EncoderDecoder.h"

namespace heddle {

Tensor m2m100(Model &model) {
  EncoderDecoder net{model,
                     EncoderDecoder::Norm::Before,
                     {.vocabulary = 128112,
                      .activation = "relu",
                      .scaledEmbedding = true,
                      .attentionDropout = 0.1}};
  int firstPosition = model.option("pad_token_id", 1) + 1;
  if (net.width % 2 != 0 || net.width < 4)
    model.reject("d_model must be even, and at least 4");
  Tensor table = sinusoids(model.maxLength(), net.width, firstPosition, net.width / 2 - 1);

  return net.logits([&](Scope stack, Tensor x, Indices tokens) {
    model.ignore((stack / "embed_positions.weights").path());
    return x + embed(table, positions(tokens));
  });
}

} // namespace heddle
