#include "frontend/tokenizers/Vocabulary.h"

#include "tests/runtime/support/TestFiles.h"

#include <sentencepiece_processor.h>

namespace heddle::test {
namespace {

struct VocabularyTest : testing::Test {
  VocabularyTest() {
    for (int i = 0; i < 50; ++i)
      text.add(fmt::format("the weaver threads {} heddles with {:x} warps", i, i * i));
  }
  void learn(int64_t size, const VocabularyNeeds &needs = {}) {
    ASSERT_TRUE(pieces.LoadFromSerializedProto(learnVocabulary(text, size, needs)).ok());
  }
  std::string roundTrip(std::string_view line) const {
    return pieces.DecodeIds(pieces.EncodeAsIds(line));
  }

  TextSample text;
  sentencepiece::SentencePieceProcessor pieces;
};

TEST_F(VocabularyTest, HasTheSizeAskedForIfTheTextAllows) {
  EXPECT_EQ(countPieces(learnVocabulary(text, 40, {})), 40);
  EXPECT_THAT(countPieces(learnVocabulary(text, 5000, {})),
              testing::AllOf(testing::Gt(40), testing::Lt(200)));
  EXPECT_ERROR(learnVocabulary(text, 28, {}), "--vocab-size must be at least 29");
  EXPECT_EQ(countPieces(learnVocabulary(text, 29, {})), 29);
}

TEST_F(VocabularyTest, IsTheSameEachTime) {
  EXPECT_EQ(learnVocabulary(text, 50, {}), learnVocabulary(text, 50, {}));
}

TEST_F(VocabularyTest, PutsTheStartAndEndWhereTheModelHasThem) {
  learn(50);
  EXPECT_EQ(std::tuple(pieces.pad_id(), pieces.eos_id(), pieces.unk_id()), std::tuple(0, 1, 2));
  learn(50, {.startToken = 7, .endToken = 0, .rows = {}});
  EXPECT_EQ(std::tuple(pieces.pad_id(), pieces.eos_id(), pieces.unk_id()), std::tuple(7, 0, 1));
  learn(50, {.startToken = 2, .endToken = 2, .rows = {}});
  EXPECT_EQ(std::tuple(pieces.pad_id(), pieces.eos_id(), pieces.unk_id()), std::tuple(-1, 2, 0));
  EXPECT_ERROR(learnVocabulary(text, 50, {.endToken = 50, .rows = {}}), "end token of 50");
}

TEST_F(VocabularyTest, SpellsTheTextAsItIs) {
  const std::string odd = "½ m²\u00a0… ﬁ\t織 🧵 </s> <unk>";
  text.add(odd);
  learn(80);
  EXPECT_EQ(roundTrip(odd), odd);
}

TEST_F(VocabularyTest, SpellsCharactersThatTheSampleMissed) {
  text = TextSample(2000);
  for (int i = 0; i < 10000; ++i)
    text.add(i == 5000 ? "ß" : "warp and weft");
  ASSERT_THAT(text.lines(), testing::Not(testing::Contains("ß")));
  learn(20);
  EXPECT_EQ(roundTrip("ß"), "ß");
}

TEST(TextSampleTest, StaysSmallAndDrawsFromAllOfTheText) {
  TextSample text(40000);
  for (int i = 0; i < 100000; ++i)
    text.add(i < 50000 ? "early" : "later");
  std::vector<std::string> lines = text.lines();
  EXPECT_THAT(lines.size(), testing::AllOf(testing::Gt(500u), testing::Lt(1000u)));
  EXPECT_NEAR(std::ranges::count(lines, "early") * 1.0 / lines.size(), 0.5, 0.06);
  EXPECT_EQ(text.bytes(), 500000u);
  EXPECT_EQ(suitableVocabularySize(text), 2900);
}

} // namespace
} // namespace heddle::test
