#include "runtime/session/Alignment.h"

#include "runtime/tokenizer/Tokenizer.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Alignment, AMapHasTheSentencesOwnTokens) {
  const Tokenizer tokenizer({.prefix = "7 8 ", .afterSource = {1}}, Codec::create(""));
  const TokenPair pair{.source = tokenizer.encode("8 30"), .target = {4, 50}};
  const std::vector<float> weights{0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 20, 21, 22, 23, 24};
  const AttentionMap map = mapAttention(tokenizer, pair, weights, /*late=*/false);
  EXPECT_THAT(map.source, ElementsAre("8", " 30"));
  EXPECT_THAT(map.target, ElementsAre("4", " 50"));
  EXPECT_THAT(map.weights, ElementsAre(2, 3, 12, 13));
  EXPECT_THAT(mapAttention(tokenizer, pair, weights, /*late=*/true).weights,
              ElementsAre(12, 13, 22, 23));
  // A translation that fills the model's positions has no step after its last token.
  EXPECT_THAT(mapAttention(tokenizer, pair, std::span(weights).first(10), /*late=*/true).weights,
              ElementsAre(12, 13, 12, 13));
}

TEST(Alignment, AWordGetsTheWeightsOfAllItsTokens) {
  const Alignment alignment = alignWords({.source = {"The", " sun", "set", "."},
                                          .target = {"", "Abend", "rot", " ", "da", "!"},
                                          .weights = {1,   0,   0,   0, //
                                                      .4F, .3F, .3F, 0, //
                                                      .4F, .3F, .3F, 0, //
                                                      0,   0,   0,   1, //
                                                      .6F, .2F, .2F, 0, //
                                                      0,   0,   .1F, .9F}});
  EXPECT_THAT(alignment.source, ElementsAre("The", "sunset", "."));
  EXPECT_THAT(alignment.target, ElementsAre("Abendrot", "da", "!"));
  EXPECT_THAT(alignment.pairs, ElementsAre(Pair(1, 0), Pair(0, 1), Pair(2, 2)));
}

} // namespace
} // namespace heddle::runtime
