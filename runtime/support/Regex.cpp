#include "runtime/support/Regex.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 32
#include <pcre2.h>

#include <array>
#include <limits>

namespace heddle::runtime {
namespace {

[[noreturn]] void throwPcreError(int status) {
  if (status == PCRE2_ERROR_NOMEMORY || status == PCRE2_ERROR_HEAP_FAILED)
    throw std::bad_alloc();
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(status, message.data(), message.size());
  throw Error("a regular expression failed: {}",
              encodeUtf8(std::u32string(message.begin(), std::ranges::find(message, 0))));
}

PCRE2_SPTR unitsOf(Text text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

/// Searches one text for one pattern any number of times, in memory that it reuses.
class Matcher {
public:
  Matcher(const pcre2_code *code, Text text)
      : code(code), text(text),
        data(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free),
        context(pcre2_match_context_create(nullptr), pcre2_match_context_free) {
    if (!data || !context)
      throw std::bad_alloc();
    // PCRE2's usual limit on backtracking stops a runaway pattern, but also a sound one that steps
    // back through a very long run of spaces. So this limit grows with the text.
    constexpr std::size_t usualLimit = 10'000'000, stepsPerCharacter = 16;
    pcre2_set_match_limit(context.get(),
                          std::min<std::size_t>(usualLimit + (stepsPerCharacter * text.size()),
                                                std::numeric_limits<std::uint32_t>::max()));
  }

  /// Whether there is a match from `from` on. Throws Error if PCRE2 cannot tell.
  bool search(std::size_t from, std::uint32_t options) {
    const int status =
        pcre2_match(code, unitsOf(text), text.size(), from, options, data.get(), context.get());
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
      throwPcreError(status);
    return status >= 0;
  }

  [[nodiscard]] std::size_t groupCount() const { return pcre2_get_ovector_count(data.get()); }

  /// A group of the last match. The first is the whole match.
  [[nodiscard]] Text group(std::size_t index) const {
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(data.get()) + (2 * index);
    return offsets[0] == PCRE2_UNSET ? Text() : text.substr(offsets[0], offsets[1] - offsets[0]);
  }

private:
  const pcre2_code *code;
  Text text;
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data *)> data;
  std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context *)> context;
};

} // namespace

Regex::Regex(Text pattern) : code(nullptr, pcre2_code_free) {
  int status = 0;
  PCRE2_SIZE offset = 0;
  // Without PCRE2_UTF, a text may hold the codes beyond Unicode that stand for protected spans.
  code.reset(pcre2_compile(unitsOf(pattern), pattern.size(), PCRE2_UCP, &status, &offset, nullptr));
  if (!code)
    throwPcreError(status);
}

std::optional<Regex::Match> Regex::run(Text text, std::size_t from, std::uint32_t options) const {
  Matcher matcher(code.get(), text);
  if (!matcher.search(from, options))
    return std::nullopt;
  Match match(matcher.groupCount());
  for (std::size_t index = 0; index < match.size(); ++index)
    match[index] = matcher.group(index);
  return match;
}

std::optional<Regex::Match> Regex::matchAt(Text text, std::size_t from) const {
  return run(text, from, PCRE2_ANCHORED);
}

std::size_t Regex::lengthAt(Text text, std::size_t from) const {
  const auto match = matchAt(text, from);
  return match ? match->front().size() : 0;
}

std::optional<Regex::Match> Regex::find(Text text, std::size_t from) const {
  return run(text, from, 0);
}

std::vector<Text> Regex::findAll(Text text) const {
  Matcher matcher(code.get(), text);
  std::vector<Text> matches;
  for (std::size_t from = 0; matcher.search(from, matches.empty() ? 0 : PCRE2_NOTEMPTY_ATSTART);) {
    matches.push_back(matcher.group(0));
    from = endOf(matches.back(), text);
  }
  return matches;
}

} // namespace heddle::runtime
