// About the smallest model that translates: each target token attends once to the source.
#include <heddle/heddle.h>

using namespace heddle;

static Tensor tiny(Model &model) {
  int width = model.option("width", 64);
  int vocabulary = model.option("vocab_size", 100);

  Tensor words = parameter("words", {vocabulary, width}, {.deviation = 0.2});
  Tensor places = parameter("places", {model.maxLength(), width}, {.deviation = 0.2});
  auto input = [&](Indices tokens) {
    return embed(words, tokens) + embed(places, positions(tokens));
  };

  Tensor source = input(model.source()), target = input(model.target());
  Tensor seen = attention(target, source, source, {.heads = 2, .mask = Mask::None});
  return linear("logits", target + seen, vocabulary);
}

HEDDLE_MODEL(tiny)
