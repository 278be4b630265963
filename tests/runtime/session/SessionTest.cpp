#include "runtime/session/Session.h"

#include "runtime/session/LineQueue.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <latch>
#include <thread>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class SessionTest : public testing::Test {
protected:
  static std::string translationOf(Token token) {
    return fmt::format("{}",
                       fmt::join(fake::naiveSearch(20, {token, fake::endToken}, {}).tokens, " "));
  }

  std::string translate(std::string_view text, const Session::TextHandler &onText = {}) {
    return session.translate({&text, 1}, {}, onText).front().text;
  }

  const fake::Weights weights{.vocabulary = 20};
  const heddle_program program = fake::program(weights);
  Session session{program, {.threads = 2, .batchSize = 8}};
};

TEST_F(SessionTest, StreamsEachTextWithItsLineEndings) {
  const std::vector<std::string_view> texts = {"5\r\n\n6", "", "x\n7\n"};
  std::vector<std::string> streamed(texts.size());
  const auto results = session.translate(
      texts, {}, [&](std::size_t index, std::string_view part) { streamed[index] += part; });
  EXPECT_THAT(streamed, ElementsAre(translationOf(5) + "\r\n\n" + translationOf(6), "",
                                    "\n" + translationOf(7) + "\n"));
  for (std::size_t i = 0; i < texts.size(); ++i)
    EXPECT_EQ(results[i].text, streamed[i]);
  EXPECT_TRUE(results[2].lines[0].failed());
  EXPECT_EQ(results[2].lines[1].number, 2);
}

TEST_F(SessionTest, RanksHypothesesAsNaiveSearchDoes) {
  const std::vector<Sequence> sources = fake::randomSources(12);
  for (const float penalty : {0.F, 1.F}) {
    const SearchOptions options{.beamSize = 4, .lengthPenalty = penalty, .nBest = 3};
    const auto results = session.translateTokens(sources, options);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const auto expected = fake::naiveRanking(20, sources[i], options);
      ASSERT_EQ(results[i].size(), 3);
      for (std::size_t rank = 0; rank < 3; ++rank)
        EXPECT_EQ(results[i][rank].tokens, expected[rank].tokens);
    }
  }
}

TEST_F(SessionTest, ScoresEveryTokenAndTheEnd) {
  // More than one batch.
  const std::vector<Sequence> sources = fake::randomSources(60);
  const std::vector<Sequence> targets(sources.size(), {7, 3});
  const std::vector<Score> scores = session.scoreTokens(sources, targets);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Sequence history{fake::startToken};
    double expected = 0;
    for (const Token token : {7, 3, fake::endToken}) {
      expected += fake::logSoftmax(fake::logits(20, sources[i], history), noToken)[token];
      history.push_back(token);
    }
    EXPECT_NEAR(scores[i].logProbability, expected, 1e-4);
  }
  EXPECT_EQ(session.logits({5}, {}), fake::logits(20, Sequence{5}, Sequence{fake::startToken}));
}

TEST_F(SessionTest, IsCancelledFromAnotherThreadAndGoesOn) {
  std::latch begun(1), cancelled(1);
  const std::jthread other([&] {
    begun.wait();
    session.cancel();
    cancelled.count_down();
  });
  int parts = 0;
  const auto onText = [&](std::size_t, std::string_view) {
    if (parts++ == 0)
      begun.count_down();
    cancelled.wait();
  };
  EXPECT_THROW(translate(fmt::format("{}", fmt::join(Sequence(999, 5), "\n")), onText), Cancelled);
  EXPECT_EQ(parts, 1);
  session.cancel();
  EXPECT_EQ(translate("6"), translationOf(6));
}

TEST_F(SessionTest, GivesEachOfEightThreadsWhatItGetsAlone) {
  // Most share their options, and so a batch. Some need another beam, and one scores.
  const std::vector<Sequence> sources = fake::randomSources(fake::affordable(320));
  const std::size_t share = sources.size() / 8;
  const auto work = [&](std::size_t thread) {
    std::string log;
    const auto own = std::span(sources).subspan(thread * share, share);
    for (std::size_t i = 0; i < share; i += thread + 1) {
      const auto part = own.subspan(i, std::min(thread + 1, share - i));
      if (thread == 0) {
        log += fmt::format(
            "{}\n",
            session.scoreTokens(part, std::vector<Sequence>{{7, 3}}).front().logProbability);
        continue;
      }
      std::string text;
      for (const Sequence &source : part)
        text += fmt::format("{}\n", fmt::join(source, " "));
      const std::string_view view = text;
      const auto result =
          session.translate({&view, 1}, {.search = {.beamSize = thread > 5 ? 2 : 4}});
      log += fmt::format("{}{}\n", result[0].text, result[0].lines[0].alternatives[0].score);
    }
    return log;
  };
  std::array<std::string, 8> together;
  {
    std::vector<std::jthread> threads;
    threads.reserve(together.size());
    for (std::size_t thread = 0; thread < together.size(); ++thread)
      threads.emplace_back([&, thread] { together[thread] = work(thread); });
  }
  for (std::size_t thread = 0; thread < together.size(); ++thread)
    EXPECT_EQ(together[thread], work(thread)) << thread;
}

TEST_F(SessionTest, AnswersAShortCallDuringALongOneAndCancelsThatAlone) {
  constexpr int count = 100000;
  std::stop_source stop;
  const std::jthread other([&] {
    const std::vector<Sequence> sources(count, {5, fake::endToken});
    EXPECT_THROW(session.translateTokens(sources, {}, {}, stop.get_token()), Cancelled);
  });
  while (session.totals().outputTokens == 0)
    std::this_thread::yield();
  // One shares the long call's batch, and one needs a batch of its own.
  EXPECT_EQ(translate("6"), translationOf(6));
  EXPECT_EQ(session.translateTokens(std::vector<Sequence>{{6}}, {.beamSize = 1})[0][0].tokens,
            fake::naiveSearch(20, {6}, {.beamSize = 1}).tokens);
  const std::string text =
      translate("7\n8", [&](std::size_t, std::string_view) { stop.request_stop(); });
  EXPECT_EQ(text, translationOf(7) + "\n" + translationOf(8));
}

TEST_F(SessionTest, OutlivesFailuresAndRefusals) {
  EXPECT_THROW(translate(fmt::format("5\n{}", fake::fatal)), Error);
  EXPECT_THROW(session.prepare({.beamSize = 2, .nBest = 3}), InvalidArgument);
  EXPECT_THROW(session.translateTokens(std::vector<Sequence>{{100}}), InvalidArgument);
  EXPECT_THROW(session.logits({5}, Sequence(fake::maxLength, 5)), InvalidArgument);
  EXPECT_THROW(std::ignore = session.detokenize(Sequence{-1}), InvalidArgument);
  EXPECT_THROW(Session(program, {.batchSize = maxBatchSize + 1}), InvalidArgument);
  EXPECT_EQ(translate("6"), translationOf(6));
}

TEST(Combination, RanksSumsAndDropsRepeats) {
  Combination combination(4);
  combination.append({{"a", -1}, {"b", -2}, {"a", -2.25}});
  combination.append({{" ", 0}});
  combination.append({{"c", -1}, {"d", -1.5}});
  EXPECT_THAT(combination.best(),
              ElementsAre(FieldsAre("a c", -2), FieldsAre("a d", -2.5), FieldsAre("b c", -3)));
}

} // namespace
} // namespace heddle::runtime
