#include "runtime/exec/CpuDevice.h"
#include "runtime/exec/Isa.h"
#include "runtime/search/Scheduler.h"
#include "runtime/support/Error.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <future>
#include <latch>
#include <map>
#include <random>

namespace {
/// Counts this thread's allocations, except while the fake model runs.
thread_local long allocations = 0;
} // namespace

// Inlined, these would look to GCC like a mismatch of `new` and `free`.
[[gnu::noinline]] void *operator new(std::size_t size) {
  ++allocations;
  if (void *memory = std::malloc(size))
    return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void *operator new(std::size_t size, const std::nothrow_t & /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void *memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace heddle::runtime {
namespace {

/// A CPU device that keeps count of what it is asked.
class SpyDevice final : public Device {
public:
  explicit SpyDevice(const heddle_program &program) : cpu(program, 1) {}

  Buffer allocate(std::uint64_t size, Use use) override {
    ++allocations;
    return cpu.allocate(size, use);
  }
  void upload(heddle_address to, std::span<const std::byte> from) override {
    ++uploads;
    cpu.upload(to, from);
  }
  void download(std::span<std::byte> to, heddle_address from) override {
    ++downloads;
    cpu.download(to, from);
  }
  void run(heddle_function function, const heddle_call &call) override {
    const long before = allocations;
    (call.candidates > 0 ? steps : encodes).push_back(call);
    cpu.run(function, call);
    allocations = before;
  }
  [[nodiscard]] heddle_address weights() const override { return cpu.weights(); }

  std::size_t uploads = 0, downloads = 0;
  std::vector<heddle_call> encodes, steps;

private:
  void release(heddle_address /*address*/, std::size_t /*size*/) noexcept override {}
  CpuDevice cpu;
};

using Results = std::map<std::int64_t, Hypothesis>;

struct Rig {
  explicit Rig(int vocabulary = 20, bool hasSource = true) : weights{vocabulary, hasSource} {}

  Model on(Device &device) const {
    return {.program = program, .variant = chooseVariant(program, ""), .device = device};
  }

  void expectNaive(const Results &results, std::span<const Sequence> sources,
                   const SearchOptions &options) const {
    ASSERT_EQ(results.size(), sources.size());
    for (const auto &[id, found] : results) {
      const Hypothesis expected = fake::naiveSearch(weights.vocabulary, sources[id], options);
      EXPECT_EQ(found.tokens, expected.tokens) << "sentence " << id;
      EXPECT_EQ(found.score, expected.score) << "sentence " << id;
      EXPECT_EQ(found.ending, expected.ending) << "sentence " << id;
    }
  }

  fake::Weights weights;
  heddle_program program = fake::program(weights);
  SpyDevice spy{program};
};

void drain(Engine &engine, std::span<const Sequence> sources, const ResultHandler &onResult) {
  for (int next = 0; next < std::ssize(sources) || engine.size() > 0; engine.step(onResult)) {
    while (next < std::ssize(sources) && engine.tryAdd(next, sources[next]))
      ++next;
    ASSERT_GT(engine.size(), 0) << "an empty engine refused a sentence";
  }
  EXPECT_EQ(engine.slotsInUse(), 0);
}

Results translate(Rig &rig, std::span<const Sequence> sources, const SearchOptions &search,
                  const BatchOptions &batch) {
  Engine engine(rig.on(rig.spy), search, batch);
  Results results;
  drain(engine, sources, [&](std::int64_t id, const Hypothesis &found) { results[id] = found; });
  return results;
}

TEST(Engine, AgreesWithNaiveSearch) {
  const auto sources = fake::randomSources(fake::affordable(12));
  for (const int vocabulary : {2, 3, 20, 70})
    for (const int beamSize : {1, 2, 4, maxBeamSize})
      for (const float penalty : {0.F, 1.F, 2.F}) {
        SCOPED_TRACE(
            fmt::format("vocabulary {} beam {} penalty {}", vocabulary, beamSize, penalty));
        Rig rig(vocabulary);
        const SearchOptions search{.beamSize = beamSize, .lengthPenalty = penalty};
        rig.expectNaive(translate(rig, sources, search, {.size = 5}), sources, search);
      }
}

TEST(Engine, SeatsAnUrgentSentenceAtOnceInShortSteps) {
  constexpr int seats = 32, length = 10;
  const auto sources = fake::randomSources(seats + 1);
  const SearchOptions search{.beamSize = 1, .maxLength = length, .minLength = length};
  Rig rig;
  Engine engine(rig.on(rig.spy), search, {.size = seats});
  Results results;
  const auto keep = [&](std::int64_t id, const Hypothesis &found) { results[id] = found; };
  for (int id = 0; id < seats; ++id)
    ASSERT_TRUE(engine.tryAdd(id, sources[id]));
  engine.step(keep);
  ASSERT_FALSE(engine.tryAdd(seats, sources[seats]));
  ASSERT_TRUE(engine.tryAdd(seats, sources[seats], {.isUrgent = true}));

  for (int step = 0; step < length; ++step) {
    engine.step(keep);
    EXPECT_EQ(rig.spy.steps.back().rows[HEDDLE_TARGET], 1 + (seats / 8));
  }
  EXPECT_TRUE(results.contains(seats));
  engine.step(keep);
  EXPECT_EQ(rig.spy.steps.back().rows[HEDDLE_TARGET], seats - (seats / 8));
  drain(engine, {}, keep);
  const Results unhurried = translate(rig, sources, search, {.size = seats});
  for (const auto &[id, expected] : unhurried)
    EXPECT_EQ(results.at(id).tokens, expected.tokens);
}

TEST(Engine, DropsBeamsAsNaiveSearchDoesInAnyBatch) {
  const auto sources = fake::randomSources(fake::affordable(24));
  Rig rig;
  for (const float margin : {0.01F, 0.3F, 1.F, INFINITY})
    for (const float penalty : {0.F, 1.F, 2.F})
      for (const BatchOptions &batch : {BatchOptions{.size = 1}, {.size = 12, .rows = 9}}) {
        SCOPED_TRACE(fmt::format("margin {} penalty {} batch {}", margin, penalty, batch.size));
        const SearchOptions search{.lengthPenalty = penalty, .beamMargin = margin};
        rig.expectNaive(translate(rig, sources, search, batch), sources, search);
      }
}

TEST(Engine, GivesTheRowsOfDroppedBeamsToOtherSentences) {
  constexpr int mostRows = 16;
  const auto sources = fake::randomSources(64);
  const auto stepsAt = [&](float margin) {
    Rig rig;
    translate(rig, sources, {.beamMargin = margin}, {.size = 16, .rows = mostRows});
    for (const heddle_call &call : rig.spy.steps)
      EXPECT_LE(call.rows[HEDDLE_TARGET], mostRows);
    return rig.spy.steps.size();
  };
  // With four sentences in every step, the steps would be about as many at either margin.
  EXPECT_LT(2 * stepsAt(0.1F), stepsAt(INFINITY));
}

TEST(Rules, OnlyASearchForOneTranslationDropsBeamsUnasked) {
  Rig rig;
  EXPECT_TRUE(std::isfinite(Rules(rig.program, {}).beamMargin(1)));
  EXPECT_EQ(Rules(rig.program, {}).beamMargin(2), INFINITY);
  EXPECT_EQ(Rules(rig.program, {.lengthPenalty = 2}).beamMargin(1), INFINITY);
  EXPECT_EQ(Rules(rig.program, {.beamMargin = 3}).beamMargin(2), 3);

  heddle_task summary = taskOf(rig.program);
  summary.translates = 0;
  rig.program.task = &summary;
  EXPECT_EQ(Rules(rig.program, {}).beamMargin(1), INFINITY);
}

TEST(Engine, StopsAtTheLengthLimit) {
  const auto sources = fake::randomSources(20);
  for (const int limit : {1, 2, 7, 1000}) {
    Rig rig;
    const SearchOptions search{.maxLength = limit};
    const Results results = translate(rig, sources, search, {});
    rig.expectNaive(results, sources, search);
    EXPECT_TRUE(std::ranges::any_of(results, [&](const auto &result) {
      return result.second.ending == Ending::LengthLimit &&
             std::ssize(result.second.tokens) == std::min(limit, fake::maxLength);
    }));
  }
}

TEST(Engine, ConfinesConstraintsToTheirSentence) {
  const Sequence source(12, 5);
  for (const int beamSize : {1, 3}) {
    Rig rig;
    const SearchOptions options{.beamSize = beamSize};
    const Sequence free = fake::naiveSearch(rig.weights.vocabulary, source, options).tokens;
    Engine engine(rig.on(rig.spy), options, {});
    ASSERT_TRUE(engine.tryAdd(0, source) && engine.tryAdd(1, source, {.banned = free.front()}) &&
                engine.tryAdd(2, source, {.maxLength = 2}));
    Results results;
    drain(engine, {}, [&](std::int64_t id, const Hypothesis &found) { results[id] = found; });
    EXPECT_EQ(results[0].tokens, free);
    EXPECT_EQ(results[1].ending, Ending::EndToken);
    EXPECT_EQ(std::ranges::count(results[1].tokens, free.front()), 0);
    EXPECT_EQ(results[2].tokens.size(), 2);
  }
}

TEST(Engine, MakesDoWithTheSmallestCaches) {
  Rig rig;
  const auto sources = fake::randomSources(40);
  rig.expectNaive(translate(rig, sources, {}, {.encodeTokens = 1, .cacheBytes = 0}), sources, {});
  EXPECT_EQ(rig.spy.steps[0].rows[HEDDLE_TARGET_CACHE], 4 * fake::maxLength);
  EXPECT_EQ(rig.spy.encodes.size(), sources.size());
}

TEST(Engine, KeepsTheBatchFullAndEncodesInGroups) {
  Rig rig;
  const auto sources = fake::randomSources(200);
  translate(rig, sources, {.beamSize = 1}, {.size = 16, .encodeTokens = 100});

  const auto &steps = rig.spy.steps;
  ASSERT_GT(steps.size(), 2 * fake::maxLength);
  for (const heddle_call &call : std::span(steps).first(steps.size() - fake::maxLength)) {
    EXPECT_EQ(call.rows[HEDDLE_TARGET], 16);
    EXPECT_EQ(call.candidates, 1);
  }
  EXPECT_LT(rig.spy.encodes.size(), sources.size() / 3);
  for (const heddle_call &call : rig.spy.encodes)
    EXPECT_LE(call.rows[HEDDLE_SOURCE], 100);
  EXPECT_EQ(rig.spy.uploads, rig.spy.encodes.size() + steps.size());
  EXPECT_EQ(rig.spy.downloads, 2 * steps.size());
}

TEST(Engine, BeginsWithOneRow) {
  Rig rig;
  translate(rig, std::vector(1, Sequence(9, 5)), {.beamMargin = INFINITY}, {});
  EXPECT_EQ(rig.spy.steps.at(0).rows[HEDDLE_TARGET], 1);
  EXPECT_EQ(rig.spy.steps.at(1).rows[HEDDLE_TARGET], 4);
}

TEST(Engine, AllocatesNothingOnceWarm) {
  Rig rig;
  const auto sources = fake::randomSources(fake::affordable(48));
  const ResultHandler ignore = [](std::int64_t, const Hypothesis &) {};
  for (const SearchOptions &options :
       {SearchOptions{},
        {.noRepeatNgram = 2, .repetitionPenalty = 1.5F, .banned = {{3, 4}}},
        {.beamSize = 1, .sampling = Sampling{.topK = 9, .topP = 0.9F}}}) {
    Engine engine(rig.on(rig.spy), options, {.size = 8});
    drain(engine, sources, ignore);
    const long before = allocations;
    ASSERT_GT(before, 0);
    drain(engine, sources, ignore);
    EXPECT_EQ(allocations, before);
  }
}

TEST(Engine, ConfinesNonFiniteScoresToTheirSentence) {
  Rig rig;
  auto sources = fake::randomSources(6);
  sources.emplace_back(12, fake::poison);
  Results results = translate(rig, sources, {}, {});
  EXPECT_EQ(results[6].ending, Ending::NonFinite);
  EXPECT_TRUE(results[6].tokens.empty());
  results.erase(6);
  rig.expectNaive(results, std::span(sources).first(6), {});
}

TEST(Engine, RefusesWhatTheModelCannotTake) {
  Rig rig;
  const Model model = rig.on(rig.spy);
  EXPECT_THROW(Engine(model, {.beamSize = 0}, {}), Error);
  EXPECT_THROW(Engine(model, {.beamSize = maxBeamSize + 1}, {}), Error);
  EXPECT_THROW(Engine(model, {.lengthPenalty = NAN}, {}), Error);
  EXPECT_THROW(Engine(model, {}, {.size = 0}), Error);
  Engine engine(model, {}, {});
  for (const Sequence &source :
       {Sequence(), Sequence{-1}, Sequence{100}, Sequence(fake::maxLength + 1)})
    EXPECT_THROW(engine.tryAdd(0, source), Error);
}

TEST(Engine, FillsTheCacheOfABatchsPromptsInOneCall) {
  Rig rig(20, /*hasSource=*/false);
  const std::vector<Sequence> prompts{Sequence(30, 5), {7}, Sequence(9, 6)};
  translate(rig, prompts, {}, {});
  ASSERT_EQ(rig.spy.encodes.size(), 1);
  EXPECT_EQ(rig.spy.encodes[0].rows[HEDDLE_TARGET], 29 + 8);
  EXPECT_EQ(rig.spy.steps[0].rows[HEDDLE_TARGET], 3);
}

/// Random prompts, each of which begins with one of `prefixes` in turn.
struct FramedPrompts {
  FramedPrompts(const std::vector<Sequence> &prefixes, int count) {
    for (const Sequence &text : fake::randomSources(count)) {
      Sequence &prompt = prompts.emplace_back(prefixes[lengths.size() % prefixes.size()]);
      lengths.push_back(static_cast<int>(prompt.size()));
      std::ranges::transform(std::span(text).first(std::min<std::size_t>(text.size(), 9)),
                             std::back_inserter(prompt), [](Token token) { return token % 20; });
    }
  }

  /// Expects the results that the prompts have when they share nothing.
  void runOn(Rig &rig, const SearchOptions &search, const BatchOptions &batch) const {
    const Results expected = translate(rig, prompts, search, {});
    rig.spy.encodes.clear();
    Engine engine(rig.on(rig.spy), search, batch);
    std::size_t finished = 0;
    for (std::size_t next = 0; finished < prompts.size();) {
      while (next < prompts.size() && engine.tryAdd(static_cast<int>(next), prompts[next],
                                                    {.frame = {.before = lengths[next]}}))
        ++next;
      ASSERT_GT(engine.size(), 0) << "an empty engine refused a prompt";
      engine.step([&](std::int64_t id, const Hypothesis &found) {
        EXPECT_EQ(found.tokens, expected.at(id).tokens);
        EXPECT_EQ(found.score, expected.at(id).score);
        ++finished;
      });
    }
  }

  std::vector<Sequence> prompts;
  std::vector<int> lengths;
};

TEST(Engine, ComputesEachTokenOfItsPrefixesOnce) {
  // Together these have 6 + 2 + 3 distinct slots.
  const FramedPrompts framed({{2, 3, 4, 5, 6, 7}, {2, 3, 4, 5, 8, 9}, {2, 3}, {9, 9, 9}, {}}, 40);
  int expected = 11;
  for (std::size_t i = 0; i < framed.prompts.size(); ++i)
    expected += static_cast<int>(framed.prompts[i].size()) - framed.lengths[i] - 1;
  for (const int recurrent : {0, 1}) {
    // With a batch of one, a prefix has to outlast the sentences that use it.
    for (const int size : {1, 7, 64}) {
      Rig rig(20, /*hasSource=*/false);
      rig.program.recurrent = recurrent;
      framed.runOn(rig, {.beamSize = 3, .maxLength = 8}, {.size = size, .encodeTokens = 40});
      int rows = 0;
      for (const heddle_call &call : rig.spy.encodes)
        rows += call.rows[HEDDLE_TARGET];
      EXPECT_EQ(rows, expected) << "in a batch of " << size;
    }
  }
}

TEST(Engine, GivesUpPrefixesThatItHasNoRoomFor) {
  std::vector<Sequence> prefixes;
  prefixes.reserve(36);
  for (int i = 0; i < 36; ++i)
    prefixes.emplace_back(i + 2, 2 + (i % 18));
  const FramedPrompts framed(prefixes, 72);
  for (const std::int64_t cacheBytes : {1, 1 << 20}) {
    Rig rig(20, /*hasSource=*/false);
    framed.runOn(rig, {.beamSize = 2, .maxLength = 6}, {.size = 8, .cacheBytes = cacheBytes});
  }
}

TEST(Engine, FillsAPrefixWhoseFirstPromptWasCancelled) {
  Rig rig(20, /*hasSource=*/false);
  const Sequence first{2, 3, 4, 5}, second{2, 3, 4, 6};
  const SearchOptions search{.maxLength = 5};
  Engine engine(rig.on(rig.spy), search, {});
  const std::atomic<bool> cancelled = true;
  ASSERT_TRUE(engine.tryAdd(0, first, {.frame = {.before = 3}, .cancelled = &cancelled}));
  ASSERT_TRUE(engine.tryAdd(1, second, {.frame = {.before = 3}}));
  Results results;
  while (engine.size() > 0)
    engine.step([&](std::int64_t id, const Hypothesis &found) { results[id] = found; });
  EXPECT_EQ(results[1].tokens, translate(rig, {&second, 1}, search, {})[0].tokens);
  EXPECT_EQ(engine.slotsInUse(), 3);
}

TEST(Rules, TheDefaultLimitFollowsTheTextAndNotItsFrame) {
  Rig rig(20, /*hasSource=*/false);
  rig.program.max_length = 1000;
  const Rules rules(rig.program, {});
  EXPECT_EQ(rules.lengthLimit(110, {.frame = {.before = 90, .after = 10}}), (3 * 10) + 16);
}

TEST(Engine, AsksForScoresOnlyIfSomeoneNeedsThem) {
  const auto sources = fake::randomSources(5);
  for (const int beamSize : {1, 2}) {
    Rig rig;
    for (const auto &[id, found] :
         translate(rig, sources, {.beamSize = beamSize, .scored = false}, {})) {
      const Hypothesis expected = fake::naiveSearch(20, sources[id], {.beamSize = beamSize});
      EXPECT_EQ(found.tokens, expected.tokens);
      EXPECT_EQ(found.score, beamSize == 1 ? 0 : expected.score);
    }
    EXPECT_EQ(rig.spy.steps[0].scored, beamSize - 1);
  }
}

TEST(History, FreesASlotWithItsLastDescendantAndReusesIt) {
  History history(100);
  const Slot root = history.extend(noSlot, 0);
  const Slot left = history.extend(root, 1);
  const Slot right = history.extend(root, 2);
  history.release(root);
  history.release(left);
  EXPECT_EQ(history.inUse(), 2);
  EXPECT_EQ(history.extend(right, 3), left);
  history.release(right);
  history.release(left);
  EXPECT_EQ(history.inUse(), 0);
}

TEST(Runner, ForwardGivesEachTargetTokensLogits) {
  Rig rig;
  const auto sources = fake::randomSources(3);
  const std::vector<Sequence> targets{{0, 4, 5}, {0}, {0, 19}};
  std::vector<float> expected;
  for (std::size_t i = 0; i < targets.size(); ++i)
    for (std::size_t length = 1; length <= targets[i].size(); ++length)
      std::ranges::copy(fake::logits(20, sources[i], std::span(targets[i]).first(length)),
                        std::back_inserter(expected));
  Runner runner(rig.on(rig.spy));
  EXPECT_EQ(runner.forward(sources, targets), expected);
  EXPECT_THROW(runner.forward(sources, std::vector<Sequence>{{0}, {20}, {0}}), Error);
}

TEST(Scheduler, ResultsIgnoreThreadsBatchSizeAndOrder) {
  const Rig rig;
  const auto sources = fake::randomSources(fake::affordable(100));
  for (const int threads : {1, 2, 5})
    for (const int batchSize : {1, 3, 21, 200}) {
      SCOPED_TRACE(fmt::format("{} threads, batch {}", threads, batchSize));
      std::vector<Request> requests;
      requests.reserve(sources.size());
      for (const Sequence &source : sources)
        requests.push_back({.id = std::ssize(requests), .source = source});
      std::ranges::shuffle(requests, std::mt19937(threads * batchSize));

      Results results;
      std::mutex mutex;
      std::latch done(std::ssize(sources));
      CpuDevice device(rig.program, threads);
      Scheduler scheduler(
          rig.on(device), {}, {.size = batchSize},
          [&](std::int64_t id, const Hypothesis &found) {
            const std::scoped_lock lock(mutex);
            results[id] = found;
            done.count_down();
          },
          [](const std::exception_ptr &failure) { std::rethrow_exception(failure); });
      scheduler.submit({requests.begin(), requests.begin() + 2});
      scheduler.submit({requests.begin() + 2, requests.end()});
      done.wait();
      rig.expectNaive(results, sources, {});
    }
}

TEST(Scheduler, ReportsAFailedCall) {
  const Rig rig;
  CpuDevice device(rig.program, 2);
  std::promise<void> failed;
  Scheduler scheduler(
      rig.on(device), {}, {}, [](std::int64_t, const Hypothesis &) { FAIL(); },
      [&](const std::exception_ptr &failure) { failed.set_exception(failure); });
  scheduler.submit({{.id = 0, .source = {fake::fatal}}});
  EXPECT_THROW(failed.get_future().get(), Error);
}

} // namespace
} // namespace heddle::runtime
