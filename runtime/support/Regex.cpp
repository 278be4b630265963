#include "runtime/support/Regex.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 32
#include <pcre2.h>

#include <array>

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
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data *)> data(
      pcre2_match_data_create_from_pattern(code.get(), nullptr), pcre2_match_data_free);
  if (!data)
    throw std::bad_alloc();
  const int status =
      pcre2_match(code.get(), unitsOf(text), text.size(), from, options, data.get(), nullptr);
  if (status == PCRE2_ERROR_NOMATCH)
    return std::nullopt;
  if (status < 0)
    throwPcreError(status);

  const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(data.get());
  Match match(pcre2_get_ovector_count(data.get()));
  for (Text &group : match) {
    if (offsets[0] != PCRE2_UNSET)
      group = text.substr(offsets[0], offsets[1] - offsets[0]);
    offsets += 2;
  }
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

} // namespace heddle::runtime
