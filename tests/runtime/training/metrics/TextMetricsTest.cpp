#include "runtime/training/metrics/TextMetrics.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

// The expected figures in this file are sacreBLEU's.
TEST(Chrf, AgreesWithSacreBleu) {
  Chrf usual, brief;
  usual.add("the cat sat on the mat .", "The cat sat on a mat.");
  usual.add("Grüße\u00a0aus Köln", "Viele Grüße aus Bonn");
  EXPECT_NEAR(usual.score(), 53.14374, 1e-4);
  brief.add("abc", "ab");
  brief.add("Ja", "Jawohl!");
  brief.add("", "x");
  EXPECT_NEAR(brief.score(), 38.37209, 1e-4);
  EXPECT_EQ(Chrf().score(), 0);
}

TEST(Bleu, AgreesWithSacreBleu) {
  const auto score = [](std::initializer_list<std::pair<const char *, const char *>> pairs) {
    Bleu bleu;
    for (const auto &[translation, reference] : pairs)
      bleu.add(translation, reference);
    return bleu.score();
  };
  EXPECT_NEAR(score({{"the cat sat on the mat .", "The cat sat on a mat."},
                     {"Hello, world! It's 3.5 or 1,000-2,000 (roughly).",
                      "Hello , world ! It's 3.5 or 1,000 - 2,000 ( about ) ."}}),
              66.71821, 1e-4);
  EXPECT_NEAR(score({{"Grüße...\u00a0aus &quot;Köln&quot; &amp; Bonn,1. a-b <skipped>x",
                      "Grüße . . . aus \" Köln \" & Bonn , 1 . a - b x"}}),
              75.84616, 1e-4);
  EXPECT_NEAR(score({{"a b c d e", "a x c y e z z z"}}), 7.71549, 1e-4);
  EXPECT_NEAR(score({{"the the the the the the the", "the cat is on the mat"}}), 7.80985, 1e-4);
  EXPECT_EQ(score({{"a b c", "a b c"}}), 0);
  EXPECT_EQ(score({{"a b c d", "e f g h"}}), 0);
  EXPECT_EQ(score({{"", "a"}}), 0);
}

TEST(Bleu, CutsWordsAsSuitsTheScriptOfTheReferences) {
  struct Case {
    std::string translation, reference, tokenizer;
    double score;
  };
  const Case cases[] = {
      {"NASA宣布了新计划。", "NASA宣布了新计划。", "zh", 100},
      {"他说：“NASA在3.5年内—不会去（火星）”, ok 5.", "她说“NASA在3.5年内不会去火星…” ok 5.", "zh",
       34.45779},
      {"私は東京へ行きます。", "私は明日東京に行きます。", "char", 41.22586},
      {"ฉันชอบกินข้าว", "ฉันชอบกินน้ำ", "char", 66.5205},
      {"The word 中国 means China here.", "The word 中国 stands for China here.", "13a", 35.64026}};
  for (const auto &[translation, reference, name, score] : cases) {
    const BleuTokenizer tokenizer = bleuTokenizerFor({&reference, 1});
    EXPECT_EQ(nameOf(tokenizer), name) << reference;
    Bleu bleu(tokenizer);
    bleu.add(translation, reference);
    EXPECT_NEAR(bleu.score(), score, 1e-4) << reference;
  }
}

} // namespace
} // namespace heddle::runtime
