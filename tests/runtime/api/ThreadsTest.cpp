// The C API under several callers at once, and their cancellation.

#include "tests/runtime/api/ApiFixture.h"

#include <latch>
#include <thread>

namespace heddle::runtime {
namespace {

using testing::HasSubstr;

TEST_F(Api, TheCallbackCanCancelAndCallButNotClose) {
  auto meddle = [&](std::size_t, std::string_view) {
    heddle_result *inner = nullptr;
    EXPECT_EQ(heddle_translate(session, "5", 1, nullptr, &inner), HEDDLE_OK);
    EXPECT_EQ(heddle_result_text(inner), naiveText({5}));
    heddle_result_free(inner);
    EXPECT_EQ(heddle_close(session), HEDDLE_BUSY);
    return 1;
  };
  streamTo(meddle);
  EXPECT_EQ(translate("5\n6"), HEDDLE_CANCELLED);
  options.on_text = nullptr;
  ASSERT_EQ(translate("7"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), naiveText({7}));
}

TEST_F(Api, AnotherThreadCanCancel) {
  auto haveCancelled = [&](std::size_t, std::string_view) {
    std::thread([&] { EXPECT_EQ(heddle_cancel(session), HEDDLE_OK); }).join();
    return 0;
  };
  streamTo(haveCancelled);
  std::string text;
  for (int line = 0; line < 5000; ++line)
    text += "5 6 7\n";
  EXPECT_EQ(translate(text.c_str()), HEDDLE_CANCELLED);

  options.on_text = nullptr;
  EXPECT_EQ(heddle_cancel(session), HEDDLE_OK); // With no call in progress, it is forgotten.
  EXPECT_EQ(translate("7"), HEDDLE_OK);
}

TEST_F(Api, ARequestCancelsOnlyItsOwnCalls) {
  heddle_request *request = nullptr;
  ASSERT_EQ(heddle_request_new(&model, &request), HEDDLE_OK);
  heddle_options own = options;
  own.request = request;
  // The call with the request begins and is cancelled while another is in progress.
  bool hasRun = false;
  auto interleave = [&](std::size_t, std::string_view) {
    if (std::exchange(hasRun, true))
      return 0;
    own.user = request;
    own.on_text = [](void *user, std::size_t, const char *, std::size_t) {
      heddle_request_cancel(static_cast<heddle_request *>(user));
      return 0;
    };
    std::thread([&] {
      heddle_result *result = nullptr;
      EXPECT_EQ(heddle_translate(session, "5\n6\n7", 5, &own, &result), HEDDLE_CANCELLED);
    }).join();
    return 0;
  };
  streamTo(interleave);
  ASSERT_EQ(translate("8\n9"), HEDDLE_OK);
  EXPECT_EQ(heddle_result_text(held), naiveText({8}) + "\n" + naiveText({9}));
  EXPECT_EQ(heddle_translate(session, "5", 1, &own, next()), HEDDLE_CANCELLED);
  heddle_request_free(request);
}

TEST_F(Api, EachThreadIsToldItsOwnError) {
  EXPECT_EQ(translate("five"), HEDDLE_REJECTED);
  std::thread([&] {
    // A caller may have moved to another thread since its call.
    EXPECT_THAT(heddle_error(session), HasSubstr("'five'"));
    std::thread([&] { EXPECT_EQ(translate("5"), HEDDLE_OK); }).join();
    EXPECT_STREQ(heddle_error(session), "");
    heddle_result *result = nullptr;
    EXPECT_EQ(heddle_translate(session, "six", 3, nullptr, &result), HEDDLE_REJECTED);
    EXPECT_THAT(heddle_error(session), HasSubstr("'six'"));
  }).join();
  EXPECT_THAT(heddle_error(session), HasSubstr("'five'"));
}

TEST_F(Api, SessionsOfOneModelRunSideBySide) {
  std::latch opened(3);
  std::vector<std::jthread> threads;
  for (const Token token : {5, 6, 7})
    threads.emplace_back([&, token] {
      heddle_session *own = nullptr;
      EXPECT_EQ(heddle_open(&model, nullptr, &own), HEDDLE_OK);
      opened.arrive_and_wait();
      for (Token other = 10; other < 20; ++other) {
        heddle_result *result = nullptr;
        heddle_translate(own, fmt::format("{} {}", token, other).c_str(), HEDDLE_TO_NUL, nullptr,
                         &result);
        EXPECT_EQ(heddle_result_text(result), naiveText({token, other}));
        heddle_result_free(result);
      }
      heddle_close(own);
    });
}

} // namespace
} // namespace heddle::runtime
