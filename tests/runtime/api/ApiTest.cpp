// What each call of the C API takes, gives and refuses.

#include "tests/runtime/api/ApiFixture.h"

namespace heddle::runtime {
namespace {

using testing::HasSubstr;

TEST_F(Api, DescribesTheModel) {
  heddle_info info;
  ASSERT_EQ(heddle_describe(&model, &info), HEDDLE_OK);
  EXPECT_EQ(std::string_view(info.about.data, info.about.size), "model: fake");
  EXPECT_EQ(info.source_vocabulary, 100);
  EXPECT_EQ(info.target_vocabulary, vocabulary);
  EXPECT_EQ(info.end_token, fake::endToken);
  EXPECT_EQ(info.max_length, fake::maxLength);
  EXPECT_FALSE(info.has_tokenizer);
}

TEST_F(Api, TranslatesABatchAndStreamsIt) {
  std::array<std::string, 3> streamed;
  auto collect = [&](std::size_t index, std::string_view part) {
    streamed.at(index) += part;
    return 0;
  };
  streamTo(collect);
  const std::array<heddle_text, 3> texts{{{"5 6\r\n7\n", HEDDLE_TO_NUL}, {nullptr, 0}, {"8 9", 1}}};
  ASSERT_EQ(heddle_translate_batch(session, texts.data(), 3, &options, next()), HEDDLE_OK);
  EXPECT_EQ(heddle_close(std::exchange(session, nullptr)), HEDDLE_OK); // The result outlives it.

  const std::array<std::string, 3> expected{naiveText({5, 6}) + "\r\n" + naiveText({7}) + "\n", "",
                                            naiveText({8})};
  EXPECT_EQ(streamed, expected);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(output(i)->text, expected[i]);
    EXPECT_EQ(output(i)->text_size, expected[i].size());
  }
  EXPECT_EQ(output(3), nullptr);
}

TEST_F(Api, GivesEachLinesCandidatesInOrder) {
  options.n_best = 2;
  ASSERT_EQ(translate("5 6\n7"), HEDDLE_OK);
  const auto candidate = [&](int n) { return heddle_result_candidate(held, 0, n); };
  for (int n = 0; n < 4; ++n) {
    ASSERT_NE(candidate(n), nullptr);
    EXPECT_EQ(candidate(n)->line, 1 + n / 2);
    EXPECT_EQ(candidate(n)->rank, n % 2);
  }
  EXPECT_EQ(candidate(4), nullptr);
  EXPECT_EQ(candidate(2)->text, naiveText({7}));
  EXPECT_GT(candidate(2)->score, candidate(3)->score);
  EXPECT_EQ(output()->score, candidate(0)->score + candidate(2)->score);
}

TEST_F(Api, SearchesOverTokensWithTheOptionsGiven) {
  const std::vector<Sequence> sources = fake::randomSources(12);
  std::vector<heddle_tokens> views;
  std::ranges::transform(sources, std::back_inserter(views), view);
  options.beam_size = 3;
  options.length_penalty = 0;
  options.max_length = 9;
  ASSERT_EQ(heddle_translate_tokens(session, views.data(), views.size(), &options, next()),
            HEDDLE_OK);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Hypothesis expected = fake::naiveSearch(
        vocabulary, sources[i], {.beamSize = 3, .lengthPenalty = 0, .maxLength = 9});
    EXPECT_EQ(tokensOf(output(i)), expected.tokens);
    EXPECT_NEAR(output(i)->score, expected.score, 1e-4);
    EXPECT_EQ(heddle_result_notice(held, i, 0) != nullptr, expected.ending == Ending::LengthLimit);
  }
}

TEST_F(Api, ScoresAndLogitsAreTheModels) {
  const Sequence source{5, 6, fake::endToken}, target{7};
  const heddle_tokens sourceView = view(source), targetView = view(target);
  const auto first = fake::logits(vocabulary, source, Sequence{fake::startToken});
  const auto second = fake::logits(vocabulary, source, Sequence{fake::startToken, 7});

  ASSERT_EQ(heddle_logits(session, &sourceView, &targetView, next()), HEDDLE_OK);
  ASSERT_EQ(output()->value_count, 2U * vocabulary);
  EXPECT_TRUE(std::ranges::equal(std::span(output()->values, vocabulary), first));
  EXPECT_TRUE(std::ranges::equal(std::span(output()->values + vocabulary, vocabulary), second));

  const float end = fake::logSoftmax(second, noToken)[fake::endToken];
  const float total = fake::logSoftmax(first, noToken)[7] + end;
  ASSERT_EQ(heddle_score_tokens(session, &sourceView, &targetView, 1, nullptr, next()), HEDDLE_OK);
  ASSERT_EQ(output()->value_count, 2U);
  EXPECT_NEAR(output()->values[1], end, 1e-4);
  EXPECT_NEAR(output()->score, total, 1e-4);

  const heddle_text sourceText{"5 6", 3}, targetText{"7", 1};
  ASSERT_EQ(heddle_score(session, &sourceText, &targetText, 1, nullptr, next()), HEDDLE_OK);
  EXPECT_NEAR(output()->score, total, 1e-4);
}

TEST_F(Api, TokenizesEitherSide) {
  ASSERT_EQ(heddle_tokenize(session, "5 6", 3, HEDDLE_SOURCE_SIDE, next()), HEDDLE_OK);
  EXPECT_EQ(tokensOf(output()), (Sequence{5, 6, fake::endToken}));
  ASSERT_EQ(heddle_tokenize(session, "5 6", 3, HEDDLE_TARGET_SIDE, next()), HEDDLE_OK);
  const Sequence target = tokensOf(output());
  ASSERT_EQ(heddle_detokenize(session, target.data(), target.size(), next()), HEDDLE_OK);
  EXPECT_STREQ(heddle_result_text(held), "5 6");
}

TEST_F(Api, ALostLineFailsTheCallUnlessTheCallerAsksOtherwise) {
  EXPECT_EQ(translate("5\nsix"), HEDDLE_REJECTED);
  EXPECT_THAT(heddle_error(session), HasSubstr("line 2: "));
  EXPECT_EQ(held, nullptr);

  options.fail_on = HEDDLE_FAIL_NEVER;
  ASSERT_EQ(translate("5\nsix"), HEDDLE_OK);
  EXPECT_STREQ(heddle_error(session), "");
  EXPECT_EQ(heddle_result_text(held), naiveText({5}) + "\n");
  const heddle_notice *notice = heddle_result_notice(held, 0, 0);
  ASSERT_NE(notice, nullptr);
  EXPECT_TRUE(notice->is_error);
  EXPECT_EQ(notice->line, 2);
  EXPECT_THAT(notice->message, HasSubstr("six"));
}

TEST_F(Api, AWarningFailsTheCallIfTheCallerAsks) {
  options.max_length = 1;
  ASSERT_EQ(translate("5 6"), HEDDLE_OK);
  EXPECT_STREQ(heddle_result_notice(held, 0, 0)->code, "cut-off");
  options.fail_on = HEDDLE_FAIL_ON_WARNING;
  EXPECT_EQ(translate("5 6"), HEDDLE_REJECTED);
}

TEST_F(Api, TakesNullHandles) {
  heddle_session *none = session;
  EXPECT_EQ(heddle_open(nullptr, nullptr, &none), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(none, nullptr);
  EXPECT_EQ(heddle_open(&model, nullptr, nullptr), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(heddle_describe(&model, nullptr), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(heddle_translate(nullptr, "5", 1, nullptr, next()), HEDDLE_INVALID_ARGUMENT);
  EXPECT_STREQ(heddle_result_text(nullptr), "");

  // As a binding would call it.
  EXPECT_EQ(model.api->open_session(nullptr, nullptr, &none), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(model.api->logits(nullptr, nullptr, nullptr, nullptr), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(model.api->cancel(nullptr), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(model.api->close_session(nullptr), HEDDLE_OK);
  EXPECT_EQ(model.api->result_notice(nullptr, 0, 0), nullptr);
  model.api->result_free(nullptr);
}

TEST_F(Api, RefusesBadArgumentsAndCarriesOn) {
  expectRefusal(heddle_translate(session, "5", 1, nullptr, nullptr), "result is NULL");
  expectRefusal(heddle_translate(session, nullptr, 1, nullptr, next()), "NULL");
  expectRefusal(translate(nullptr), "NULL");
  expectRefusal(heddle_translate(session, "5", -2, nullptr, next()), "limit");
  expectRefusal(heddle_translate_batch(session, nullptr, 1, nullptr, next()), "texts is NULL");
  expectRefusal(heddle_tokenize(session, "5", 1, 2, next()), "side is 2");

  const Sequence good{5}, negative{-1}, large{100}, endless(fake::maxLength + 1, 5);
  const heddle_tokens valid = view(good);
  expectRefusal(heddle_logits(session, &valid, nullptr, next()), "target is NULL");
  expectRefusal(heddle_detokenize(session, negative.data(), 1, next()), "-1");
  for (const heddle_tokens bad :
       {view(negative), view(large), view(endless), heddle_tokens{}, heddle_tokens{nullptr, 1}}) {
    expectRefusal(heddle_translate_tokens(session, &bad, 1, nullptr, next()), " ");
    expectRefusal(heddle_logits(session, &bad, &valid, next()), " ");
  }

  const auto refuse = [&](auto heddle_options::*field, auto value, const char *mention) {
    options.*field = value;
    expectRefusal(translate("5"), mention);
    options = heddle_default_options();
  };
  refuse(&heddle_options::size, 0, "heddle_default_options");
  refuse(&heddle_options::beam_size, 0, "beam");
  refuse(&heddle_options::beam_size, 65, "64");
  refuse(&heddle_options::n_best, 65, "65");
  refuse(&heddle_options::max_length, -1, "-1");
  refuse(&heddle_options::length_penalty, NAN, "penalty");
  refuse(&heddle_options::beam_margin, -2.0, "beam margin");
  refuse(&heddle_options::beam_margin, NAN, "beam margin");
  refuse(&heddle_options::min_length, -2, "minimum length");
  refuse(&heddle_options::repetition_penalty, -1.F, "repetition penalty");
  refuse(&heddle_options::temperature, NAN, "temperature");
  refuse(&heddle_options::top_k, -1, "top-k");
  refuse(&heddle_options::top_p, 1.5F, "top-p");
  refuse(&heddle_options::banned_count, 1, "banned is NULL");
  refuse(&heddle_options::fail_on, 3, "fail_on");

  EXPECT_EQ(translate(std::to_string(fake::fatal).c_str()), HEDDLE_FAILED);
  ASSERT_EQ(translate("5"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), naiveText({5}));
}

TEST_F(Api, SaysWhyItCannotOpenInTheRoomGiven) {
  std::array<char, 200> error{};
  heddle_session_options bad = heddle_default_session_options();
  bad.threads = -1;
  bad.error = error.data();
  bad.error_capacity = error.size();
  heddle_session *none = session;
  EXPECT_EQ(heddle_open(&model, &bad, &none), HEDDLE_INVALID_ARGUMENT);
  EXPECT_EQ(none, nullptr);
  const std::string whole = error.data();
  EXPECT_THAT(whole, HasSubstr("-1"));
  bad.error_capacity = 4;
  heddle_open(&model, &bad, &none);
  EXPECT_EQ(error.data(), whole.substr(0, 3));
}

TEST_F(Api, DefaultsAreTheModelsSettings) {
  heddle_task task = taskOf(program);
  heddle_generation &rules = task.generation;
  rules.beam_size = 2;
  rules.length_penalty = 3;
  program.task = &task;
  const Sequence source{4, 5, 6, 7, 8, 9, 1};
  const heddle_tokens input = view(source);
  const auto expectSearch = [&](const heddle_options *given, const SearchOptions &meaning) {
    ASSERT_EQ(heddle_translate_tokens(session, &input, 1, given, next()), HEDDLE_OK);
    EXPECT_EQ(output()->score, fake::naiveSearch(vocabulary, source, meaning).score);
  };
  expectSearch(nullptr, {.beamSize = 2, .lengthPenalty = 3});
  expectSearch(&options, {.beamSize = 2, .lengthPenalty = 3});
  options.n_best = 5;
  expectSearch(&options, {.beamSize = 5, .lengthPenalty = 3, .nBest = 5});
  options.beam_size = 6;
  options.length_penalty = 0;
  expectSearch(&options, {.beamSize = 6, .lengthPenalty = 0, .nBest = 5});

  // A library of version 2 must be given numbers.
  options = heddle_default_options();
  heddle_api older = *session->api;
  older.version = 2;
  const heddle_api *const own = std::exchange(session->api, &older);
  expectSearch(&options, {.beamSize = 4, .lengthPenalty = 1});
  session->api = own;
}

TEST_F(Api, TakesTheFirstVersionsOptions) {
  ASSERT_EQ(translate("4 5 6"), HEDDLE_OK);
  const std::string expected = heddle_result_text(held);
  // Such a caller's struct ends before these, which so may be anything.
  options.size = offsetof(heddle_options, skip_scores);
  options.min_length = 30;
  options.temperature = NAN;
  ASSERT_EQ(translate("4 5 6"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), expected);
}

TEST_F(Api, KeepsToTheRulesGiven) {
  const Sequence source{4, 5, 6, 1}, banned{3};
  const std::int32_t first = 7, last = 8;
  const heddle_tokens input = view(source), ban = view(banned);
  options.max_length = 12;
  options.paper_length_penalty = 1;
  options.target_prefix = {"9 10", HEDDLE_TO_NUL};
  options.min_length = 11;
  options.no_repeat_ngram = 2;
  options.repetition_penalty = 2;
  options.first_token = &first;
  options.last_token = &last;
  options.banned = &ban;
  options.banned_count = 1;
  ASSERT_EQ(heddle_translate_tokens(session, &input, 1, &options, next()), HEDDLE_OK);
  const Hypothesis expected = fake::naiveRanking(20, source,
                                                 {.maxLength = 12,
                                                  .paperLengthPenalty = true,
                                                  .minLength = 11,
                                                  .noRepeatNgram = 2,
                                                  .repetitionPenalty = 2,
                                                  .firstToken = first,
                                                  .lastToken = last,
                                                  .banned = {banned}},
                                                 {fake::startToken}, {9, 10})[0];
  EXPECT_EQ(tokensOf(output()), expected.tokens);
  EXPECT_NEAR(output()->score, expected.score, 1e-4);
}

TEST_F(Api, SamplesByTheSeed) {
  options.temperature = 2;
  const auto sample = [&](std::uint64_t seed) {
    options.seed = seed;
    EXPECT_EQ(translate("4 5 6 7 8 9 10 11"), HEDDLE_OK);
    return std::string(heddle_result_text(held));
  };
  EXPECT_EQ(sample(1), sample(1));
  EXPECT_NE(sample(1), sample(2));
}

TEST_F(Api, TakesTheSecondVersionsOptions) {
  options.size = offsetof(heddle_options, request);
  options.pair = "not-read";
  ASSERT_EQ(translate("4 5 6"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), naiveText({4, 5, 6}));
}

TEST_F(Api, DropsBeamsByTheMarginUnlessTheOptionsAreOlder) {
  const Sequence source{4, 5, 6, 7, 8, 9, 1};
  const heddle_tokens input = view(source);
  const auto scoreAt = [&](double margin) {
    options.beam_margin = margin;
    EXPECT_EQ(heddle_translate_tokens(session, &input, 1, &options, next()), HEDDLE_OK);
    return output()->score;
  };
  const auto naiveScore = [&](std::optional<float> margin) {
    return fake::naiveSearch(vocabulary, source, {.beamMargin = margin}).score;
  };
  ASSERT_NE(naiveScore(0.01F), naiveScore({}));
  EXPECT_EQ(scoreAt(0.01), naiveScore(0.01F));
  EXPECT_EQ(scoreAt(INFINITY), naiveScore(INFINITY));
  EXPECT_EQ(scoreAt(HEDDLE_NONE), naiveScore(INFINITY));
  options.size = offsetof(heddle_options, beam_margin);
  EXPECT_EQ(scoreAt(0.01), naiveScore({}));
}

TEST_F(Api, ListsThePairsAndTranslatesTheChosenOne) {
  std::array<char, 8> name{};
  EXPECT_EQ(heddle_pair_name(&model, 0, name.data(), name.size()), 0U);
  options.pair = "en-de";
  expectRefusal(translate("5"), "built without language pairs");

  const Token sourceTag = HEDDLE_SOURCE_TAG, targetTag = HEDDLE_TARGET_TAG;
  const heddle_frame frame{"",       "", {&sourceTag, 1}, {&fake::endToken, 1}, {&targetTag, 1},
                           targetTag};
  const heddle_language languages[] = {{"en", "eng_Latn", "en", 3, ""},
                                       {"de", "deu_Latn", "de", 4, ""},
                                       {"zho_Hans", "zho_Hans", "zh", 7, ""},
                                       {"zho_Hant", "zho_Hant", "zh", 8, ""}};
  const heddle_pair pairs[] = {{0, 1, 0}, {1, 0, 0}, {0, 2, 0}, {0, 3, 0}, {1, 3, 0}};
  heddle_task task = taskOf(program);
  task.languages = languages;
  task.language_count = std::ssize(languages);
  task.frames = &frame;
  task.frame_count = 1;
  task.pairs = pairs;
  task.pair_count = std::ssize(pairs);
  heddle_close(session);
  program.task = &task;
  ASSERT_EQ(heddle_open(&model, nullptr, &session), HEDDLE_OK);

  EXPECT_EQ(heddle_pair_name(&model, 1, name.data(), name.size()), 5U);
  EXPECT_STREQ(name.data(), "de-en");
  EXPECT_EQ(heddle_pair_name(&model, 2, name.data(), name.size()), 11U);
  EXPECT_STREQ(name.data(), "en-zho_");
  EXPECT_EQ(heddle_pair_name(&model, 5, name.data(), name.size()), 0U);

  for (const auto &[pair, from, to] : std::vector<std::tuple<const char *, Token, Token>>{
           {nullptr, 3, 4}, {"de-en", 4, 3}, {"ENG-zho_hant", 3, 8}, {"deu_Latn-zh", 4, 8}}) {
    const Sequence source{from, 5, 6, fake::endToken};
    const Sequence expected = fake::naiveSearch(vocabulary, source, {.firstToken = to}).tokens;
    options.pair = pair;
    ASSERT_EQ(translate("5 6"), HEDDLE_OK);
    EXPECT_EQ(heddle_result_text(held), fmt::to_string(fmt::join(expected, " ")));

    ASSERT_EQ(heddle_tokenize_for(session, pair, "5 6", 3, HEDDLE_SOURCE_SIDE, next()), HEDDLE_OK);
    EXPECT_EQ(tokensOf(output()), source);
    const heddle_tokens input = view(source);
    ASSERT_EQ(heddle_translate_tokens(session, &input, 1, &options, next()), HEDDLE_OK);
    EXPECT_EQ(tokensOf(output()), expected);

    const Sequence target{to, 9};
    const heddle_tokens targetTokens = view(target);
    ASSERT_EQ(heddle_score_tokens(session, &input, &targetTokens, 1, nullptr, next()), HEDDLE_OK);
    const double score = output()->score;
    const heddle_text sourceText{"5 6", 3}, targetText{"9", 1};
    ASSERT_EQ(heddle_score(session, &sourceText, &targetText, 1, &options, next()), HEDDLE_OK);
    EXPECT_EQ(output()->score, score);
  }

  options.pair = "en-zh";
  expectRefusal(translate("5"), "choose one of en-zho_Hans, en-zho_Hant");
  for (const char *unknown : {"en-fr", "zh-en", "en", "-"}) {
    options.pair = unknown;
    expectRefusal(translate("5"), "built with en-de, de-en, en-zho_Hans, en-zho_Hant, de-zho_Hant");
  }
}

TEST_F(Api, ChecksTheOutputsNameFromTheSixthVersionOn) {
  options.output_name = "de.po";
  expectRefusal(translate("5"), "its extension says po, but the input is lines");
  options.size = offsetof(heddle_options, is_decoded);
  ASSERT_EQ(translate("5"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), naiveText({5}));
}

TEST_F(Api, TakesALaterHeadersOptionsUnlessTheyAreSet) {
  struct {
    heddle_options known;
    std::int64_t added;
  } later{options, 0};
  later.known.size = sizeof later;
  EXPECT_EQ(heddle_translate(session, "5", 1, &later.known, next()), HEDDLE_OK);
  later.added = 1;
  EXPECT_EQ(heddle_translate(session, "5", 1, &later.known, next()), HEDDLE_UNSUPPORTED);
}

} // namespace
} // namespace heddle::runtime
