// The C API over the fake program, whose text is token ids.
#pragma once

#include "runtime/api/Table.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

namespace heddle::runtime {

constexpr int vocabulary = 20;

inline heddle_tokens view(const Sequence &tokens) { return {tokens.data(), tokens.size()}; }

inline Sequence tokensOf(const heddle_output *output) {
  return {output->tokens, output->tokens + output->token_count};
}

/// What the text "5 6 7" is translated to, where `source` is {5, 6, 7}.
inline std::string naiveText(Sequence source) {
  source.push_back(fake::endToken);
  return fmt::format("{}", fmt::join(fake::naiveSearch(vocabulary, source, {}).tokens, " "));
}

class Api : public testing::Test {
protected:
  void SetUp() override { ASSERT_EQ(heddle_open(&model, nullptr, &session), HEDDLE_OK); }
  void TearDown() override {
    EXPECT_EQ(heddle_close(session), HEDDLE_OK);
    heddle_result_free(held);
  }

  /// Frees the last result, and gives the place for the next.
  heddle_result **next() {
    heddle_result_free(std::exchange(held, nullptr));
    return &held;
  }
  heddle_status translate(const char *text) {
    return heddle_translate(session, text, HEDDLE_TO_NUL, &options, next());
  }
  [[nodiscard]] const heddle_output *output(std::size_t index = 0) const {
    return heddle_result_output(held, index);
  }
  void expectRefusal(heddle_status status, const char *mention) {
    EXPECT_EQ(status, HEDDLE_INVALID_ARGUMENT) << mention;
    EXPECT_THAT(heddle_error(session), testing::HasSubstr(mention));
    EXPECT_EQ(held, nullptr);
  }
  /// `callback` must outlive the calls that follow.
  template <class Callback>
  void streamTo(Callback &callback) {
    options.user = &callback;
    options.on_text = [](void *user, std::size_t index, const char *part, std::size_t size) {
      return (*static_cast<Callback *>(user))(index, std::string_view(part, size));
    };
  }

  fake::Weights weights{vocabulary};
  heddle_program program = fake::program(weights);
  api::Model model{program};
  heddle_options options = heddle_default_options();
  heddle_session *session = nullptr;
  heddle_result *held = nullptr;
};

} // namespace heddle::runtime
