#include "runtime/session/Dispatcher.h"

#include "runtime/exec/CpuDevice.h"
#include "runtime/exec/Isa.h"
#include "tests/runtime/FakeProgram.h"

#include <gtest/gtest.h>

#include <latch>

namespace heddle::runtime {
namespace {

/// One lane, on which all sentences take as many steps. It is held up at the end of the first step
/// of a long call, so that what follows does not depend on the timing of threads.
class DispatcherTest : public testing::Test {
protected:
  static constexpr int batchSize = 16, longCount = 100, length = 8;

  void SetUp() override {
    std::vector<Request> requests = sentences(longCount, 'L');
    requests.front().constraints = {.maxLength = 1, .questioner = [this](std::span<const Token>) {
                                      isHeld.count_down();
                                      mayGoOn.wait();
                                      return std::vector<Question>();
                                    }};
    longCall.submit(std::move(requests));
    longCall.prepare();
    isHeld.wait();
  }

  /// Each adds `mark` to `finished` as it ends.
  std::vector<Request> sentences(int count, char mark) {
    const auto record = [this, mark](std::span<const Token>) {
      finished += mark;
      return std::vector<Question>();
    };
    std::vector<Request> requests;
    requests.reserve(count);
    for (int id = 0; id < count; ++id)
      requests.push_back({.id = id,
                          .source = {5, fake::endToken},
                          .constraints = {.maxLength = length, .questioner = record}});
    return requests;
  }

  /// Runs `calls` more calls of `count` sentences each beside the long one, to the end of all.
  void runBeside(int calls, int count) {
    std::list<Dispatcher::Call> others;
    for (int i = 0; i < calls; ++i)
      others.emplace_back(dispatcher, options, std::stop_token()).submit(sentences(count, 's'));
    mayGoOn.count_down();
    const auto await = [](Dispatcher::Call &call, std::size_t outcomes) {
      while (outcomes > 0)
        outcomes -= call.wait().size();
    };
    for (Dispatcher::Call &call : others)
      await(call, count);
    await(longCall, longCount);
  }

  const fake::Weights weights{.vocabulary = 20};
  const heddle_program program = fake::program(weights);
  CpuDevice device{program, 1};
  const SearchOptions options{.beamSize = 1, .minLength = length};
  std::latch isHeld{1}, mayGoOn{1};
  std::string finished;
  Dispatcher dispatcher{
      {.program = program, .variant = chooseVariant(program, ""), .device = device}, batchSize};
  Dispatcher::Call longCall{dispatcher, options, {}};
};

TEST_F(DispatcherTest, LetsAShortCallOvertakeALongOne) {
  runBeside(1, 2);
  // Two of the long call's sentences keep their seats, and are a step ahead.
  EXPECT_EQ(finished.substr(0, 4), "LLss");
}

TEST_F(DispatcherTest, LetsASecondLongCallWaitForItsTurn) {
  runBeside(1, 40);
  // A batch and a half were in flight, of which the first sentence left no mark.
  EXPECT_EQ(finished.find('s'), 25);
}

TEST_F(DispatcherTest, DoesNotLetShortCallsStarveALongOne) {
  runBeside(200, 1);
  EXPECT_EQ(finished.substr(0, 24), "LLLLssssLLLLssssLLLLssss");
}

} // namespace
} // namespace heddle::runtime
