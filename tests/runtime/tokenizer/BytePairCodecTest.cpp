// The comparisons with the `tokenizers` library are in tests/end_to_end/test_tokenizers.py.
#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/TextSteps.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;

std::vector<std::u32string> stretchesOf(Text text, const std::vector<TextStep> &steps) {
  std::vector<std::u32string> stretches;
  TextSteps(steps).run(text, /*isFirst=*/true, [&](Text part) { stretches.emplace_back(part); });
  return stretches;
}

TEST(TextSteps, CutWordsAsGpt2Does) {
  EXPECT_THAT(
      stretchesOf(U"We'll pay  ½3€!\t\n x\u180e\x1f ℹ 'S  ", BpePipeline::gpt2().preTokenizer),
      ElementsAre(U"We", U"'ll", U" pay", U" ", U" ½3", U"€!", U"\t\n", U" x", U"\u180e\x1f", U" ℹ",
                  U" '", U"S", U"  "));
}

TEST(TextSteps, ComposeWithoutLosingACharacter) {
  EXPECT_THAT(stretchesOf(U"e\u0301\u0323\u1100\u1161\u11a7", {{.kind = TextStep::Kind::Nfc}}),
              ElementsAre(U"\u1eb9\u0301\uac00\u11a7"));
}

TEST(BytePairCodec, MarksOnlyTheFirstStretchAndFallsBackToBytes) {
  // The tokens are <unk>, <0xA4>, <0xC3>, a, ▁, ▁a, and the added token "+".
  const std::int32_t ends[] = {0, 6, 12, 13, 16, 20, 21};
  const Token alphabetical[] = {1, 2, 3, 4, 5};
  const Merge merges[] = {{.left = 4, .right = 3, .result = 5, .rank = 0}};
  const AddedToken added[] = {{6, false, false, false, false}};
  const Lexicon lexicon{
      .scheme = Lexicon::Scheme::MergedCharactersOrBytes,
      .unknown = 0,
      .spellings = "<0xA4><0xC3>a▁▁a+",
      .ends = ends,
      .alphabetical = alphabetical,
      .merges = merges,
      .added = added,
      .pipeline = {.normaliser = {{.kind = TextStep::Kind::Replace, .pattern = U" ", .text = U"▁"}},
                   .preTokenizer = {{.kind = TextStep::Kind::PrependToFirstIfAbsent, .text = U"▁"}},
                   .fallsBackToBytes = true,
                   .fusesUnknown = true,
                   .trimming = BpePipeline::Trimming::OneSpace}};
  const std::string packed = lexicon.pack();
  const auto codec = Codec::create(packed);
  EXPECT_THAT(codec->encode("a+a ä€€"), ElementsAre(5, 6, 3, 4, 2, 1, 0));
  EXPECT_THAT(codec->encodePart("a a", {.isFirst = false}), ElementsAre(3, 5));
  EXPECT_EQ(codec->decode(Sequence{5, 6, 2, 1, 99, 5, 2, 0}), "a+ä a\ufffd⁇");
}

TEST(Lexicon, LeavesOutTheFieldsThatItDoesNotNeed) {
  // A checkpoint knows its tokenizer by these bytes: a signature, seven sizes and two values.
  Lexicon lexicon{.scheme = Lexicon::Scheme::MergedBytes};
  EXPECT_EQ(lexicon.pack().size(), 8 * (1 + 7 + 2));
  EXPECT_EQ(Lexicon::unpack(lexicon.pack()).pipeline, BpePipeline::gpt2());
  lexicon.pipeline = {.ignoresMerges = true};
  EXPECT_EQ(Lexicon::unpack(lexicon.pack()).pipeline, lexicon.pipeline);
}

} // namespace
} // namespace heddle::runtime
