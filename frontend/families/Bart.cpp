// BART (Lewis et al., 2020).
#include "frontend/families/EncoderDecoder.h"

namespace heddle {

Tensor bart(Model &model) {
  EncoderDecoder net{model, EncoderDecoder::Norm::After, {.vocabulary = 50265}};
  int length = model.option("max_position_embeddings", 1024);

  return net.logits([&](Scope stack, Tensor x, Indices tokens) {
    constexpr int unusedRows = 2;
    Tensor learned = parameter(stack / "embed_positions.weight", {unusedRows + length, net.width},
                               {.deviation = 0.02});
    Tensor table = transpose(slice(transpose(learned), unusedRows, length));
    return layerNorm(stack / "layernorm_embedding", x + embed(table, positions(tokens)));
  });
}

} // namespace heddle
