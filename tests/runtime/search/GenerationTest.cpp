#include "runtime/search/Chooser.h"
#include "runtime/session/Session.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <numeric>
#include <set>

namespace heddle::runtime {
namespace {

/// The fake model, with settings of its own.
struct Generator {
  explicit Generator(bool hasSource = true, std::span<const Token> outputs = {})
      : weights{20, hasSource, outputs} {
    task.translates = hasSource ? 1 : 0;
    program.task = &task;
  }

  /// Checks a search with `options` against the naive one with `meaning`.
  void expectNaive(const std::vector<Sequence> &inputs, const SearchOptions &options,
                   const SearchOptions &meaning, const Sequence &prefix = {}) const {
    const auto results = Session(program, {.threads = 1, .batchSize = 3})
                             .translateTokens(inputs, options, {.prefix = prefix});
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto expected =
          weights.hasSource
              ? fake::naiveRanking(20, inputs[i], meaning, {fake::startToken}, prefix, rules)
              : fake::naiveRanking(20, {}, meaning, inputs[i], prefix, rules);
      ASSERT_EQ(results[i].size(), std::min<std::size_t>(options.nBest, expected.size()));
      for (std::size_t rank = 0; rank < results[i].size(); ++rank) {
        EXPECT_EQ(results[i][rank].tokens, expected[rank].tokens) << "input " << i;
        EXPECT_NEAR(results[i][rank].score, expected[rank].score, 1e-4);
        EXPECT_EQ(results[i][rank].ending, expected[rank].ending);
      }
    }
  }

  fake::Weights weights;
  heddle_program program = fake::program(weights);
  heddle_task task = taskOf(program);
  heddle_generation &rules = task.generation;
};

std::vector<SearchOptions> everyRule(int beamSize) {
  std::vector<SearchOptions> all{
      {.lengthPenalty = 0.6F, .paperLengthPenalty = true},
      {.beamMargin = 0.4F},
      {.minLength = 0},
      {.minLength = 12},
      {.noRepeatNgram = 2},
      {.repetitionPenalty = 1.7F},
      {.repetitionPenalty = 0.8F},
      {.firstToken = 7, .lastToken = fake::endToken},
      {.lastToken = 9},
      {.banned = {{4}, {5, 6}, {0, 7}, {8, 9, 10}}},
      // These ban more than a step has candidates.
      {.noRepeatNgram = 1},
      {.banned = {{2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}, {12}, {13}, {14}, {15}}},
      {.minLength = 5, .noRepeatNgram = 2, .repetitionPenalty = 1.2F, .firstToken = 3}};
  for (SearchOptions &options : all) {
    options.beamSize = beamSize;
    options.nBest = std::min(beamSize, 2);
    options.maxLength = 14;
  }
  return all;
}

TEST(Generation, EachRuleAgreesWithNaiveSearch) {
  const Generator generator;
  const auto sources = fake::randomSources(fake::affordable(16));
  for (const int beamSize : {1, 3})
    for (int rule = 0; const SearchOptions &options : everyRule(beamSize)) {
      SCOPED_TRACE(fmt::format("beam {}, rule {}", beamSize, rule++));
      generator.expectNaive(sources, options, options);
      generator.expectNaive(sources, options, options, {11, 12, 11});
    }
}

TEST(Generation, EachWayToRenormalizeAgreesWithNaiveSearch) {
  Generator generator;
  const auto sources = fake::randomSources(fake::affordable(8));
  for (const auto way : {HEDDLE_RENORMALIZE_NOTHING, HEDDLE_RENORMALIZE_ALL})
    for (const int beamSize : {1, 3})
      for (int rule = 0; const SearchOptions &options : everyRule(beamSize)) {
        SCOPED_TRACE(fmt::format("way {}, beam {}, rule {}", int{way}, beamSize, rule++));
        generator.rules.renormalizing = way;
        generator.expectNaive(sources, options, options);
      }
}

constexpr std::array keptTokens{1, 2, 4, 5, 8, 10, 11, 15, 16, 17, 19};

TEST(Generation, TokensWithoutLogitsAreAsIfTheyWereBanned) {
  Generator generator(true, keptTokens);
  generator.rules.renormalizing = HEDDLE_RENORMALIZE_ALL;
  const auto sources = fake::randomSources(fake::affordable(8));
  for (const int beamSize : {1, 3})
    for (int rule = 0; const SearchOptions &options : everyRule(beamSize)) {
      SCOPED_TRACE(fmt::format("beam {}, rule {}", beamSize, rule++));
      // With beams this penalty scales log-probabilities, which bans change only afterwards.
      if (beamSize > 1 && options.repetitionPenalty)
        continue;
      SearchOptions meaning = options;
      for (Token token = 0; token < 20; ++token)
        if (std::ranges::count(keptTokens, token) == 0)
          meaning.banned.push_back({token});
      generator.expectNaive(sources, options, meaning, {12});
    }
}

TEST(Generation, ATokenWithoutALogitIsReadButNotScored) {
  const Generator generator(true, keptTokens);
  Session session(generator.program, {.threads = 1});
  const Sequence source{5, 6, 1}, dropped{3};

  const std::vector<float> logits = session.logits(source, dropped);
  const std::vector<float> full = fake::logits(20, source, Sequence{fake::startToken, 3});
  ASSERT_EQ(logits.size(), 40);
  for (Token token = 0; token < 20; ++token)
    EXPECT_EQ(logits[20 + token], std::ranges::count(keptTokens, token) ? full[token] : -INFINITY);

  EXPECT_THROW(session.scoreTokens({&source, 1}, {&dropped, 1}), InvalidArgument);
  const std::array<std::string_view, 2> sources{"5 6", "5 6"}, targets{"4 3", "4 5"};
  const std::vector<Score> scores = session.score(sources, targets);
  ASSERT_EQ(scores[0].notices.size(), 1);
  EXPECT_STREQ(scores[0].notices[0].code(), "invalid-input");
  EXPECT_TRUE(scores[1].notices.empty());
  EXPECT_LT(scores[1].logProbability, 0);
}

TEST(Generation, AQuestionIsAnsweredAmongTheTokensWithLogits) {
  const Generator generator(true, keptTokens);
  const auto sources = fake::randomSources(8);
  const Questioner questioner = [](std::span<const Token>) {
    return std::vector<Question>{{.context = {}, .options = {{3}, {15}, {19}}}};
  };
  const auto results = Session(generator.program, {.threads = 1})
                           .translateTokens(sources, {}, {.questioner = questioner});
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::vector<float> logits = fake::logits(20, sources[i], Sequence{fake::startToken});
    EXPECT_EQ(results[i][0].answers, std::vector{logits[15] > logits[19] ? 1 : 2});
  }
}

TEST(Generation, EachWayToStopAgreesWithNaiveSearch) {
  Generator generator;
  const auto sources = fake::randomSources(fake::affordable(32));
  for (const auto way :
       {HEDDLE_STOP_AT_BEST, HEDDLE_STOP_AT_ONCE, HEDDLE_STOP_AT_WORST, HEDDLE_STOP_AT_BOUND})
    for (const float penalty : {-1.F, 0.F, 2.F}) {
      SCOPED_TRACE(fmt::format("way {}, penalty {}", int{way}, penalty));
      generator.rules.stopping = way;
      generator.rules.length_penalty = penalty;
      generator.expectNaive(sources, {.nBest = 3}, {.lengthPenalty = penalty, .nBest = 3});
    }
}

TEST(Generation, AQuestionIsAnsweredWithItsLikeliestOption) {
  const Generator generator;
  const auto sources = fake::randomSources(fake::affordable(16));
  // They branch at every depth, and one is the beginning of another.
  const std::vector<Sequence> options{{5, 6, 7}, {9, 2},    {5, 6, 8}, {5, 3},
                                      {4, 4, 4}, {9, 2, 3}, {12, 13}};
  const Questioner questioner = [&](std::span<const Token> tokens) {
    return std::vector<Question>{{.context = {tokens.front(), 3}, .options = options},
                                 {.context = {}, .options = {}},
                                 {.context = Sequence(fake::maxLength, 3), .options = {{4}}}};
  };
  for (const SearchOptions &search :
       {SearchOptions{.beamSize = 1, .scored = false}, {.nBest = 2}}) {
    const auto results = Session(generator.program, {.threads = 1, .batchSize = 3})
                             .translateTokens(sources, search, {.questioner = questioner});
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Sequence best = fake::naiveSearch(20, sources[i], search).tokens;
      const auto scoreOf = [&](const Sequence &option) {
        Sequence history{fake::startToken, best.front(), 3};
        float score = 0;
        for (const Token token : option) {
          score += fake::logSoftmax(fake::logits(20, sources[i], history), noToken)[token];
          history.push_back(token);
        }
        return score;
      };
      const auto likeliest = std::ranges::max_element(options, {}, scoreOf) - options.begin();
      EXPECT_EQ(results[i].front().tokens, best);
      for (const Hypothesis &hypothesis : results[i])
        EXPECT_EQ(hypothesis.answers, (std::vector{static_cast<int>(likeliest), Question::noAnswer,
                                                   Question::noAnswer}));
    }
  }
}

TEST(Generation, APromptIsContinuedUnderEachRule) {
  const Generator generator(/*hasSource=*/false);
  const std::vector<Sequence> prompts{
      {5}, {0, 8, 9}, Sequence(fake::maxLength - 2, 6), Sequence(fake::maxLength, 7)};
  for (const int beamSize : {1, 3})
    for (const SearchOptions &options : everyRule(beamSize)) {
      SearchOptions meaning = options;
      meaning.minLength = options.minLength.value_or(0);
      generator.expectNaive(prompts, options, meaning);
    }
}

TEST(Generation, ARecurrentModelsPromptIsReadInOrder) {
  Generator generator(/*hasSource=*/false);
  generator.program.recurrent = 1;
  const SearchOptions options{.maxLength = 6, .minLength = 2};
  generator.expectNaive({{5}, {0, 8, 9}, {4, 3, 2, 6, 7}}, options, options);
}

TEST(Generation, OptionsReplaceTheModelsSettings) {
  const std::array<Token, 5> banned{4, -1, 5, 6, -1};
  Generator generator;
  heddle_generation &rules = generator.rules;
  rules.first_token = 7;
  rules.last_token = fake::endToken;
  rules.min_length = 9;
  rules.max_length = 13;
  rules.no_repeat_ngram = 2;
  rules.repetition_penalty = 1.5;
  generator.task.banned = {.ids = banned.data(), .count = banned.size()};
  const auto sources = fake::randomSources(fake::affordable(16));
  generator.expectNaive(sources, {.banned = {{8}}},
                        {.maxLength = 12,
                         .minLength = 8,
                         .noRepeatNgram = 2,
                         .repetitionPenalty = 1.5F,
                         .firstToken = 7,
                         .lastToken = fake::endToken,
                         .banned = {{4}, {5, 6}, {8}}});
  generator.expectNaive(sources,
                        {.maxLength = 20,
                         .minLength = 1,
                         .noRepeatNgram = 0,
                         .repetitionPenalty = 1,
                         .firstToken = noToken,
                         .lastToken = noToken,
                         .keepsModelBans = false},
                        {.maxLength = 20});
}

TEST(Generation, EveryStopTokenEndsAHypothesis) {
  const auto sources = fake::randomSources(fake::affordable(16));
  Generator generator;
  const auto search = [&](const SearchOptions &options) {
    return Session(generator.program, {.threads = 1}).translateTokens(sources, options);
  };
  const auto unstopped = search({.beamSize = 1});
  const Sequence stops{4, 9};
  generator.task.stop_tokens = {.ids = stops.data(), .count = std::ssize(stops)};

  // A greedy search takes the same path up to the first stop token, which cannot come first.
  const auto stopped = search({.beamSize = 1});
  int shortened = 0;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Sequence &whole = unstopped[i][0].tokens;
    const auto stop = std::ranges::find_first_of(whole, stops);
    EXPECT_FALSE(stopped[i][0].tokens.empty());
    if (stop == whole.begin() || stop == whole.end())
      continue;
    ++shortened;
    EXPECT_EQ(stopped[i][0].tokens, Sequence(whole.begin(), stop));
    EXPECT_EQ(stopped[i][0].ending, Ending::EndToken);
  }
  EXPECT_GT(shortened, 0);

  for (const std::vector<Hypothesis> &ranking :
       search({.beamSize = 3, .nBest = 3, .minLength = 4})) {
    for (const Hypothesis &found : ranking) {
      EXPECT_GE(found.tokens.size(), 4U);
      EXPECT_EQ(std::ranges::find_first_of(found.tokens, stops), found.tokens.end());
    }
  }
}

TEST(Generation, EndsWhenEveryTokenIsBanned) {
  const Generator generator;
  const std::vector<Sequence> sources{Sequence(30, 5)};
  const Hypothesis found =
      Session(generator.program)
          .translateTokens(sources, {.beamSize = 1, .minLength = 40, .noRepeatNgram = 1})[0][0];
  EXPECT_EQ(std::set(found.tokens.begin(), found.tokens.end()).size(), 18);
  EXPECT_EQ(found.ending, Ending::EndToken);
}

TEST(Generation, APromptsContinuationIsScoredAsSearchScoredIt) {
  const Generator generator(/*hasSource=*/false);
  Session session(generator.program);
  const std::vector<Sequence> prompts{session.tokenize("4 5"), session.tokenize("9")};
  EXPECT_EQ(prompts[0], (Sequence{fake::startToken, 4, 5}));
  const auto found = session.translateTokens(prompts, {.lengthPenalty = 0});
  const std::vector<Sequence> targets{found[0][0].tokens, found[1][0].tokens};
  const std::vector<Score> scores = session.scoreTokens(prompts, targets);
  for (const int i : {0, 1})
    EXPECT_NEAR(scores[i].logProbability, found[i][0].score, 1e-4);
}

TEST(Generation, APromptBeyondThePositionsIsReported) {
  const Generator generator(/*hasSource=*/false);
  const std::string text = fmt::format("{}\n4\n", fmt::join(Sequence(fake::maxLength, 5), " "));
  const auto lines = Session(generator.program).translate({{text}})[0].lines;
  EXPECT_EQ(lines[0].notices.at(0).message,
            "too long: 49 tokens, and the model has positions for at most 48");
  EXPECT_FALSE(lines[1].failed());
}

TEST(Sampling, DrawsEachTokenWithItsShare) {
  constexpr int draws = 1000;
  const auto counts = [](const Sampling &sampling) {
    std::vector<int> drawn(4);
    for (std::uint64_t i = 0; i < draws; ++i) {
      std::vector<Choice> choices;
      for (const float weight : {1.F, 4.F, 2.F, 3.F})
        choices.push_back({static_cast<Token>(choices.size()), std::log(weight) - 7});
      ++drawn[draw(choices, sampling, ((2 * i) + 1) * (UINT64_MAX / 2 / draws)).token];
    }
    return drawn;
  };
  const auto expectShares = [&](const Sampling &sampling, const std::vector<double> &weights) {
    const std::vector<int> drawn = counts(sampling);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t token = 0; token < weights.size(); ++token)
      EXPECT_NEAR(drawn[token], draws * weights[token] / total, weights[token] > 0 ? 1 : 0);
  };
  expectShares({}, {1, 4, 2, 3});
  expectShares({.temperature = 0.5F}, {1, 16, 4, 9});
  expectShares({.topK = 2}, {0, 4, 0, 3});
  expectShares({.topP = 0.75F}, {0, 4, 2, 3});
  expectShares({.topP = 0.01F}, {0, 4, 0, 0});
  expectShares({.topK = 3, .topP = 0.75F}, {0, 4, 0, 3});
  expectShares({.temperature = 0.5F, .topP = 0.75F}, {0, 16, 0, 9});
}

TEST(Sampling, DependsOnTheSeedAndTheLineAlone) {
  const Generator generator;
  std::string text;
  for (int line = 0; line < 16; ++line)
    text += "4 5 6 7 8 9 10 11\n";
  const auto sample = [&](const SessionOptions &machine, std::uint64_t seed, bool scored) {
    const SearchOptions search{.beamSize = 1, .scored = scored, .sampling = Sampling{.topP = 0.9F}};
    return Session(generator.program, machine)
        .translate({{text}}, {.search = search, .seed = seed})[0];
  };
  const TextResult first = sample({.threads = 1, .batchSize = 1}, 5, true);
  EXPECT_EQ(sample({.threads = 2, .batchSize = 9}, 5, false).text, first.text);
  EXPECT_NE(sample({}, 6, true).text, first.text);
  std::set<std::string> different;
  for (const LineResult &line : first.lines)
    different.insert(line.text());
  EXPECT_GT(different.size(), 12);
}

} // namespace
} // namespace heddle::runtime
