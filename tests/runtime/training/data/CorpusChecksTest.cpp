#include "runtime/training/data/CorpusChecks.h"

#include <gmock/gmock.h>

#include <random>

namespace heddle::runtime {
namespace {

TEST(CorpusChecks, FindWhereALineWasLost) {
  const auto warningFor = [](int lost) {
    std::mt19937 random(1);
    std::vector<std::string> sources, targets;
    for (int line = 0; line < 2000; ++line) {
      sources.emplace_back(20 + (random() % 100), 'a');
      if (line != lost)
        targets.emplace_back(sources.back().size() + (random() % 30), 'b');
    }
    ShiftDetector detector;
    for (int i = 0; i < std::ssize(targets); ++i)
      detector.add({sources[i], targets[i], i + 1});
    return detector.warning().value_or("");
  };
  EXPECT_EQ(warningFor(-1), "");
  EXPECT_THAT(warningFor(700), testing::ContainsRegex("about line 701: .* 1 line above"));
}

TEST(CorpusChecks, FindSwappedSides) {
  for (const auto &[pair, swapped] : {std::pair("en-de", false),
                                      {"de-en", true},
                                      {"xx-en", true},
                                      {"en-xx", false},
                                      {"", false}}) {
    SwapDetector detector(pair);
    for (int line = 1; line < 5; ++line)
      detector.add({"The cat and the dog.", "Die Katze und der Hund.", line});
    EXPECT_EQ(detector.warning().has_value(), swapped) << pair;
  }
}

} // namespace
} // namespace heddle::runtime
