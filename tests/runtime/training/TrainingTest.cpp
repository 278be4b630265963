// The parts of a trainer, each by itself.

#include "runtime/exec/CpuDevice.h"
#include "runtime/training/data/Suspicions.h"
#include "runtime/training/loop/Buckets.h"
#include "runtime/training/loop/Timetable.h"
#include "runtime/training/loop/Validator.h"
#include "runtime/training/metrics/Bleu.h"
#include "runtime/training/metrics/Chrf.h"
#include "tests/runtime/support/TestFiles.h"
#include "tests/runtime/training/FakeTraining.h"

#include <atomic>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace heddle::runtime {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

struct Training : testing::Test {
  /// Pair i has 1 + i % 9 words on each side.
  Dataset makeData(int pairs) const {
    std::string text;
    for (int pair = 0; pair < pairs; ++pair)
      for (int word = pair % 9; word >= 0; --word)
        text += fmt::format("{}{}", 2 + ((pair + word) % 20), word > 0 ? ' ' : '\n');
    const std::filesystem::path file = folder.write("text", text);
    return {{file, file}, program, *tokenizer, 256};
  }

  static std::int64_t tokensIn(std::span<const Example> examples) {
    std::int64_t tokens = 0;
    for (const Example &example : examples)
      tokens += std::ssize(example.target);
    return tokens;
  }

  test::ScratchFolder folder;
  heddle_program program = learnable::program();
  std::unique_ptr<Tokenizer> tokenizer = Tokenizer::create(program);
  CpuDevice device{program, 1};
  Model model{program, program.variants[0], device};
  Learner learner{model};
  Recipe recipe;
};

TEST_F(Training, LearnerMovesOneParameterAtItsPitch) {
  std::vector<float> table(learnable::vocabulary * learnable::vocabulary);
  std::iota(table.begin(), table.end(), 1);
  learner.upload(HEDDLE_FIRST_MOMENTS, "table", table);
  EXPECT_EQ(learner.download(HEDDLE_FIRST_MOMENTS, "table"), table);
  EXPECT_THAT(learner.download(HEDDLE_FIRST_MOMENTS, "bias"), Each(0));
  const std::vector<float> image = learner.download(HEDDLE_FIRST_MOMENTS);
  EXPECT_THAT((std::array{image[23], image[24], image[31], image[32]}), ElementsAre(24, 0, 0, 25));
  EXPECT_EQ(learner.download(HEDDLE_VALUES, "table")[1], -0.5);

  EXPECT_ERROR(learner.download(HEDDLE_VALUES, "tabel"), "no parameter 'tabel'");
  EXPECT_ERROR(learner.upload(HEDDLE_VALUES, "bias", table), "has 1 x 24 values, not 576");
}

TEST_F(Training, LearnerSumsBothLosses) {
  std::vector<float> bias(learnable::vocabulary);
  bias[learnable::endToken] = std::log(23.0F); // Half of the probability.
  learner.upload(HEDDLE_VALUES, "bias", bias);
  const Sequence sentence{5, 6, learnable::endToken};
  const Loss loss = learner.evaluate(std::array{Example{sentence, sentence}}, 1);
  EXPECT_EQ(loss.tokens, 3);
  EXPECT_NEAR(loss.plain, (2 * std::log(46)) + std::log(2), 1e-5);
  EXPECT_NEAR(loss.smoothed, 3 * ((23 * std::log(46)) + std::log(2)) / 24, 1e-5);

  const Sequence stranger{24, learnable::endToken};
  EXPECT_ERROR(learner.evaluate(std::array{Example{sentence, stranger}}), "token id 24");
}

TEST_F(Training, DropoutFollowsTheStepAndNotTheChunks) {
  const Dataset data = makeData(60);
  const auto gradientAt = [&](std::int64_t step, int chunkTokens) {
    Position position;
    const Batch batch = Batches(data, recipe).take(position, step);
    Learner fresh(model);
    for (const std::span<const Example> chunk : chunksOf(batch.examples, chunkTokens))
      fresh.accumulate(chunk);
    return fresh.download(HEDDLE_GRADIENTS);
  };
  EXPECT_EQ(gradientAt(1, 1000), gradientAt(1, 20));
  EXPECT_NE(gradientAt(1, 1000), gradientAt(2, 1000));
}

TEST_F(Training, AnEpochHasEveryPairOnceInAnOrderOfItsOwn) {
  const Dataset data = makeData(200);
  recipe.batchTokens = 50;
  recipe.accumulate = 2;
  Batches batches(data, recipe);
  Position position;
  std::array<std::vector<std::int64_t>, 4> orders;
  while (position.epoch < std::ssize(orders)) {
    std::vector<std::int64_t> &order = orders[position.epoch];
    const auto [pairs, examples, tokens] = batches.take(position, 1);
    EXPECT_LE(tokensIn(examples), 100);
    EXPECT_GT(tokensIn(examples), 40) << "an epoch's last step is not left with scraps";
    order.insert(order.end(), pairs.begin(), pairs.end());
  }
  for (const auto &order : orders) {
    EXPECT_EQ(order.size(), 200);
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), 200);
  }
  EXPECT_NE(orders[0], orders[1]);
}

TEST_F(Training, FileOrderFillsEachStepAndTakesAnOversizedPairAlone) {
  const Dataset data = makeData(9);
  recipe.shuffle = false;
  recipe.batchTokens = 9;
  Batches batches(data, recipe);
  std::vector<std::int64_t> sizes;
  for (Position position; position.epoch == 0;)
    sizes.push_back(tokensIn(batches.take(position, 1).examples));
  EXPECT_THAT(sizes, ElementsAre(2 + 3 + 4, 5, 6, 7, 8, 9, 10));
}

TEST_F(Training, SharesMakeUpTheBatchEvenly) {
  const Dataset data = makeData(200);
  recipe.batchTokens = 300;
  const auto take = [&](Share share) {
    Position position;
    return Batches(data, recipe).take(position, 1, share);
  };
  for (const int members : {3, 1000}) {
    std::vector<std::int64_t> pairs;
    for (int member = 0; member < members; ++member) {
      const Batch share = take({member, members});
      EXPECT_NEAR(tokensIn(share.examples), 300.0 / members, 15);
      pairs.insert(pairs.end(), share.pairs.begin(), share.pairs.end());
    }
    EXPECT_EQ(pairs, take({}).pairs);
  }
}

TEST_F(Training, ABucketIsSentOnceItIsFinalAndNoSooner) {
  struct Twin : Team {
    using Team::sum;
    [[nodiscard]] int size() const override { return 2; }
    void sum(std::span<float> numbers) override {
      for (float &number : numbers)
        number *= 2;
      ++sent;
      sent.notify_one();
    }
    std::atomic<int> sent = 0;
  } team;
  sumGradients(learner, team, [&](const Learner::StageHandler &onStage) {
    learner.upload(HEDDLE_GRADIENTS, "bias", std::vector<float>(24, 1));
    onStage(1);
    team.sent.wait(0);
    learner.upload(HEDDLE_GRADIENTS, "table", std::vector<float>(24 * 24, 3));
  });
  EXPECT_THAT(learner.download(HEDDLE_GRADIENTS, "bias"), Each(2));
  EXPECT_THAT(learner.download(HEDDLE_GRADIENTS, "table"), Each(6));
}

TEST_F(Training, HeldOutSourcesAreNotAmongTheRest) {
  Dataset data = makeData(340); // Pairs repeat after 180.
  EXPECT_EQ(data.countUnique(), 20);
  EXPECT_ERROR(data.holdOut(21), "20 have a source that occurs only once");
  const Dataset held = data.holdOut(15);
  std::set<std::string> sources;
  for (const Dataset *part : {&std::as_const(data), &held})
    for (std::int64_t pair = 0; pair < part->size(); ++pair)
      EXPECT_TRUE(sources.insert(part->textsOf(pair).source).second || part == &data);
  EXPECT_EQ(data.size(), 325);
  EXPECT_EQ(sources.size(), 180);
}

TEST(Spool, ReadsBackWhatHasLeftMemory) {
  Spool spool;
  for (char c = 'a'; c < 'l'; ++c)
    spool.append(std::string(1 << 20, c));
  for (char c = 'a'; c < 'l'; ++c) {
    std::string text(2, '\0');
    spool.read(((c - 'a' + 1) << 20) - 2, std::as_writable_bytes(std::span(text)));
    EXPECT_EQ(text, std::string(2, c));
  }
}

TEST(Suspicions, FindWhereALineWasLost) {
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

TEST(Suspicions, FindSwappedSides) {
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

TEST(Chunks, AreEvenAndBoundTheLongerSide) {
  const Sequence brief(2), lengthy(10);
  for (const Example &example : {Example{brief, lengthy}, Example{lengthy, brief}}) {
    const std::vector<Example> examples(21, example);
    std::vector<std::size_t> sizes;
    for (const std::span<const Example> chunk : chunksOf(examples, 100))
      sizes.push_back(chunk.size());
    EXPECT_THAT(sizes, ElementsAre(7, 7, 7));
    EXPECT_EQ(chunksOf(examples, 3).size(), 21);
  }
}

TEST(Recipe, WarmsUpDecaysAndCoolsDown) {
  Recipe recipe{.steps = 1600, .learningRate = 2, .warmup = 100};
  EXPECT_DOUBLE_EQ(recipe.rateAt(1), 0.02);
  EXPECT_DOUBLE_EQ(recipe.rateAt(100), 2);
  EXPECT_DOUBLE_EQ(recipe.rateAt(1600), 0.5);
  recipe.cooldown = 1000;
  EXPECT_DOUBLE_EQ(recipe.rateAt(400), 1);
  EXPECT_DOUBLE_EQ(recipe.rateAt(1600), 0.0005);
  recipe.warmup = 0;
  EXPECT_DOUBLE_EQ(recipe.rateAt(1101), 1);

  const heddle_settings settings = recipe.settingsAt(2, 8);
  EXPECT_FLOAT_EQ(settings.gradient_scale, 0.125);
  EXPECT_FLOAT_EQ(settings.correction1, 1 / 0.19);
  EXPECT_FLOAT_EQ(settings.correction2, 1 / 0.0396);
  EXPECT_EQ(settings.least_scale, 1);
  recipe.relative = true;
  EXPECT_FLOAT_EQ(recipe.settingsAt(2, 8).least_scale, 0.001);
}

TEST(Recipe, CoolsDownOverAShareOfWhicheverLimitComesFirst) {
  Recipe recipe{.epochs = 4, .learningRate = 2, .warmup = 0, .cooldownShare = 0.5};
  EXPECT_DOUBLE_EQ(recipe.rateAt(21, 2), 2);
  EXPECT_DOUBLE_EQ(recipe.rateAt(31, 3), 1);
  recipe.steps = 80;
  EXPECT_DOUBLE_EQ(recipe.rateAt(31, 3), 1);
  EXPECT_NEAR(recipe.rateAt(80, 3), 0.05, 1e-12);
}

TEST(Timetable, ValidatesAtEpochEndsThatAreFarEnoughApart) {
  const Recipe recipe{.batchTokens = 100};
  const auto validatedSteps = [&](std::int64_t epochSteps, std::int64_t validationTokens) {
    const Timetable timetable(recipe, 100 * epochSteps, validationTokens);
    std::vector<std::int64_t> steps;
    for (RunState state; steps.size() < 2;) {
      state.targetTokens = 100 * ++state.step;
      state.position.pair = state.step % epochSteps;
      if (timetable.validationDue(state)) {
        timetable.recordValidation(state, 1);
        steps.push_back(state.step);
      }
    }
    return steps;
  };
  EXPECT_THAT(validatedSteps(30, 100), ElementsAre(30, 60));
  EXPECT_THAT(validatedSteps(30, 400), ElementsAre(90, 180));
  EXPECT_THAT(validatedSteps(3, 1), ElementsAre(21, 42));
}

TEST(Timetable, LosesPatienceOnlyAfterTheWarmUp) {
  const Recipe recipe{.patience = 2, .warmup = 4};
  const Timetable timetable(recipe, 1000, 10);
  RunState state;
  for (const double loss : {5.0, 5.0, 5.0, 5.0, 5.1, 4.0, 4.2, 3.9999}) {
    EXPECT_FALSE(timetable.ending(state)) << state.step;
    ++state.step;
    timetable.recordValidation(state, loss);
  }
  EXPECT_THAT(timetable.ending(state), testing::Optional(testing::HasSubstr("stopping early")));
}

TEST_F(Training, ValidatorPrefersABetterAverageAndRestoresTheWeights) {
  const Dataset data = makeData(30);
  // The corpus is a copy, which only a positive diagonal translates.
  const auto setDiagonal = [&](float value) {
    std::vector<float> table(learnable::vocabulary * learnable::vocabulary);
    for (int word = 0; word < learnable::vocabulary; ++word)
      table[word * (learnable::vocabulary + 1)] = value;
    learner.upload(HEDDLE_VALUES, "table", table);
    return table;
  };
  const std::vector<float> mean = setDiagonal(3);
  Checkpoints checkpoints(folder.path);
  RunState state;
  checkpoints.save(learner, state);
  for (const float value : {50, 4, 6}) {
    setDiagonal(value);
    state.snapshots.push_back(++state.step);
    checkpoints.saveWeights(Checkpoints::Kind::Snapshot, state.step, learner);
  }
  const std::vector<float> current = setDiagonal(-1);

  recipe.average = 3;
  std::vector<float> winner;
  const Verdict verdict =
      Validator(data, *tokenizer, recipe, learner).judge(state, checkpoints, [&](const Grade &) {
        winner = learner.download(HEDDLE_VALUES, "table");
      });
  EXPECT_THAT(winner, Pointwise(FloatNear(1e-6), mean));
  EXPECT_EQ(verdict.score.averaged, 3);
  EXPECT_NEAR(verdict.score.loss, std::log(1 + (23 * std::exp(-3))), 1e-5);
  EXPECT_NEAR(verdict.currentLoss, std::log(1 + (23 * std::exp(1))), 1e-5);
  EXPECT_DOUBLE_EQ(verdict.score.bleu, 100);
  EXPECT_EQ(learner.download(HEDDLE_VALUES, "table"), current);
}

TEST_F(Training, CheckpointsRefuseAnotherModelAndWeightsThatOverflowed) {
  Checkpoints checkpoints(folder.path);
  RunState state;
  state.step = 1;
  checkpoints.save(learner, state);

  heddle_training training = *program.training;
  std::vector parameters(learner.parameters().begin(), learner.parameters().end());
  training.parameters = parameters.data();
  heddle_program other = program;
  other.training = &training;
  Learner changed({other, program.variants[0], device});
  const auto resume = [&](const Identity &identity) {
    return checkpoints.resume(changed, identity, [](const std::string &) {});
  };
  EXPECT_EQ(resume({})->step, 1);
  Identity retokenized;
  retokenized.tokenizer = 1;
  EXPECT_ERROR(resume(retokenized), "another tokenizer");
  training.parameter_count = 1;
  EXPECT_ERROR(resume({}), "has 2 parameter tensors, not 1");
  parameters[0].columns = 20;
  EXPECT_ERROR(resume({}), "'table' is [24, 24], not [24, 20]");
  parameters[0].name = "chair";
  EXPECT_ERROR(resume({}), "no parameter 'chair'");

  learner.upload(HEDDLE_SECOND_MOMENTS, "bias", std::vector<float>(24, INFINITY));
  state.step = 2;
  EXPECT_ERROR(checkpoints.save(learner, state), "step 2: parameter 'bias'");
  EXPECT_FALSE(exists(folder.path / "training/checkpoint-000000002.safetensors"));
}

// The figures here and below are sacreBLEU's.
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
