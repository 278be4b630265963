#include "tests/runtime/FakeProgram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <string_view>

/// A broken promise fails the call, with the line that noticed as its status.
#define REQUIRE(condition)                                                                         \
  if (const bool holds = (condition); !holds)                                                      \
  return __LINE__

namespace heddle::runtime::fake {
namespace {

constexpr int sourceVocabulary = 100;
constexpr int logitsPadding = 3;

/// What a cache slot holds.
struct Entry {
  Token token;
  int position;
};

template <class T>
T *at(heddle_address address) {
  return std::bit_cast<T *>(address);
}

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

std::span<const heddle_row> rowsOf(const heddle_call &call, int side) {
  return {at<heddle_row>(call.tables[side]), static_cast<std::size_t>(call.rows[side])};
}

std::span<const int> listOf(const heddle_call &call, int side, heddle_span span) {
  return {at<int>(call.tables[side]) + span.first, static_cast<std::size_t>(span.count)};
}

/// Follows a list of `side`'s table into `domain`, whose rows or slots must be in order.
int gather(const heddle_call &call, int side, heddle_span span, int domain, Sequence &tokens) {
  if (!at<Weights>(call.weights)->hasSource && domain % HEDDLE_SIDES == HEDDLE_SOURCE)
    return 0;
  REQUIRE(span.count >= 1 && span.count <= maxLength);
  REQUIRE(span.first * sizeof(int) >= rowsOf(call, side).size_bytes());
  REQUIRE(span.first + span.count <= call.table_sizes[side]);
  for (const int key : listOf(call, side, span)) {
    REQUIRE(key >= 0 && key < call.rows[domain]);
    const Entry entry = domain < HEDDLE_SIDES
                            ? Entry{.token = rowsOf(call, domain)[key].token,
                                    .position = rowsOf(call, domain)[key].position}
                            : at<Entry>(call.pools[domain])[key];
    REQUIRE(entry.position == std::ssize(tokens));
    tokens.push_back(entry.token);
  }
  return 0;
}

/// Writes each row to its slot, and fills all of the side's pool as a kernel may.
int store(const heddle_call &call, int side, int cache) {
  REQUIRE(call.rows[side] > 0);
  REQUIRE(call.pools[side] % HEDDLE_BUFFER_ALIGNMENT == 0);
  const int granules = (call.rows[side] + HEDDLE_ROW_GRANULE - 1) / HEDDLE_ROW_GRANULE;
  std::fill_n(at<Entry>(call.pools[side]), granules * HEDDLE_ROW_GRANULE, Entry{});
  // Only copies of one row may share a slot.
  std::map<Slot, heddle_row> written;
  for (const heddle_row &row : rowsOf(call, side)) {
    REQUIRE(row.slot >= 0 && row.slot < call.rows[cache]);
    REQUIRE(std::memcmp(&written.emplace(row.slot, row).first->second, &row, sizeof row) == 0);
    at<Entry>(call.pools[cache])[row.slot] = {.token = row.token, .position = row.position};
  }
  return 0;
}

int encode(heddle_context * /*context*/, const heddle_call *call) {
  for (const heddle_row &row : rowsOf(*call, HEDDLE_SOURCE)) {
    Sequence source;
    REQUIRE(gather(*call, HEDDLE_SOURCE, row.keys[HEDDLE_SOURCE], HEDDLE_SOURCE, source) == 0);
    REQUIRE(row.position < std::ssize(source) && source[row.position] == row.token);
    REQUIRE(row.token != fatal);
  }
  return store(*call, HEDDLE_SOURCE, HEDDLE_SOURCE_CACHE);
}

int prefill(heddle_context * /*context*/, const heddle_call *call) {
  REQUIRE(store(*call, HEDDLE_TARGET, HEDDLE_TARGET_CACHE) == 0);
  for (const heddle_row &row : rowsOf(*call, HEDDLE_TARGET)) {
    Sequence prompt;
    REQUIRE(gather(*call, HEDDLE_TARGET, row.keys[HEDDLE_TARGET], HEDDLE_TARGET_CACHE, prompt) ==
            0);
    // The prompt's later positions are the next rows.
    const auto later = std::ssize(prompt) - 1 - row.position;
    const auto all = rowsOf(*call, HEDDLE_TARGET);
    REQUIRE(later >= 0 && later < all.data() + all.size() - &row);
    REQUIRE((&row)[later].position == row.position + later);
    // Attention would take a prompt that begins at the next position for more of this one.
    REQUIRE(later > 0 || &row == &all.back() || (&row)[1].position != row.position + 1);
  }
  return 0;
}

std::vector<float> without(std::vector<float> logits, Token banned) {
  if (banned != noToken)
    logits[banned] = std::numeric_limits<float>::lowest();
  return logits;
}

/// The logits as generated code gives them, with a column for each token that has one.
std::vector<float> columns(const heddle_call &call, const Sequence &source,
                           const Sequence &history) {
  const Weights &weights = *at<Weights>(call.weights);
  std::vector<float> all = logits(weights.vocabulary, source, history), kept;
  for (const Token token : weights.outputs)
    kept.push_back(all[token]);
  return kept.empty() ? all : kept;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is heddle_loop_body's.
int stepRow(heddle_context * /*context*/, int index, std::uint8_t *closure) {
  const heddle_call &call = *reinterpret_cast<heddle_call *>(closure);
  const heddle_row &row = rowsOf(call, HEDDLE_TARGET)[index];
  Sequence source;
  Sequence history;
  REQUIRE(gather(call, HEDDLE_TARGET, row.keys[HEDDLE_SOURCE], HEDDLE_SOURCE_CACHE, source) == 0);
  REQUIRE(gather(call, HEDDLE_TARGET, row.keys[HEDDLE_TARGET], HEDDLE_TARGET_CACHE, history) == 0);
  REQUIRE(listOf(call, HEDDLE_TARGET, row.keys[HEDDLE_TARGET]).back() == row.slot);

  const int vocabulary = at<Weights>(call.weights)->vocabulary;
  const std::vector<float> all = columns(call, source, history);
  REQUIRE(call.candidates >= 1 && call.candidates <= std::ssize(all));
  REQUIRE(row.banned < std::ssize(all));
  std::ranges::copy(all, at<float>(call.results[2]) + (index * (vocabulary + logitsPadding)));
  const std::vector<float> scores =
      call.scored != 0 ? logSoftmax(all, row.banned) : without(all, row.banned);
  Sequence order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Token token) { return std::pair(-scores[token], token); });
  const bool poisoned = row.position == 2 && std::ranges::count(source, poison) > 0;
  for (int i = 0; i < call.candidates; ++i) {
    at<float>(call.results[0])[(index * call.candidates) + i] = poisoned ? NAN : scores[order[i]];
    at<Token>(call.results[1])[(index * call.candidates) + i] = order[i];
  }
  return 0;
}

int step(heddle_context *context, const heddle_call *call) {
  REQUIRE(call->candidates <= HEDDLE_MAX_CANDIDATES);
  REQUIRE(store(*call, HEDDLE_TARGET, HEDDLE_TARGET_CACHE) == 0);
  heddle_call closure = *call;
  return context->parallel_for(context, stepRow, 0, call->rows[HEDDLE_TARGET],
                               reinterpret_cast<std::uint8_t *>(&closure));
}

int forward(heddle_context * /*context*/, const heddle_call *call) {
  const int vocabulary = at<Weights>(call->weights)->vocabulary;
  auto *result = at<float>(call->results[0]);
  for (const heddle_row &row : rowsOf(*call, HEDDLE_TARGET)) {
    Sequence source;
    Sequence target;
    REQUIRE(gather(*call, HEDDLE_TARGET, row.keys[HEDDLE_SOURCE], HEDDLE_SOURCE, source) == 0);
    REQUIRE(gather(*call, HEDDLE_TARGET, row.keys[HEDDLE_TARGET], HEDDLE_TARGET, target) == 0);
    target.resize(row.position + 1);
    std::ranges::copy(columns(*call, source, target), result);
    result += vocabulary + logitsPadding;
  }
  return 0;
}

} // namespace

std::vector<float> logits(int vocabulary, std::span<const Token> source,
                          std::span<const Token> history) {
  std::uint64_t hash = std::accumulate(source.begin(), source.end(), std::uint64_t{1}, mix);
  hash = std::accumulate(history.begin(), history.end(), hash, mix);
  std::vector<float> result(vocabulary);
  for (Token token = 0; token < vocabulary; ++token)
    result[token] = static_cast<float>(mix(mix(hash, token), 0) % 1000003) * 6e-6F;
  // As in a translation, the end grows likely when the history is as long as the source.
  result[endToken] += 0.5F * static_cast<float>(std::ssize(history) - std::ssize(source));
  return result;
}

std::vector<float> logSoftmax(std::vector<float> logits, Token banned) {
  logits = without(std::move(logits), banned);
  float sum = 0;
  for (const float logit : logits)
    sum += std::exp(logit);
  for (float &logit : logits)
    logit -= std::log(sum);
  return logits;
}

constexpr std::array<heddle_variant, 2> variants = [] {
  std::array<heddle_variant, 2> both{};
  for (heddle_variant &variant : both) {
    variant.encode = encode;
    variant.step = step;
    variant.forward = forward;
    variant.prefill = prefill;
  }
  both[0].isa = "sse2";
  both[1].isa = "neon";
  return both;
}();

heddle_program program(const Weights &weights) noexcept {
  static constexpr std::string_view about = "model: fake";
  return {
      .version = HEDDLE_PROGRAM_VERSION,
      .vocabulary = {weights.hasSource ? sourceVocabulary : 0, weights.vocabulary},
      .start_token = startToken,
      .end_token = endToken,
      .max_length = maxLength,
      .logits_pitch = weights.vocabulary + logitsPadding,
      .recurrent = 0,
      .row_bytes = {sizeof(Entry), sizeof(Entry), sizeof(Entry), sizeof(Entry)},
      .weights = {.data = reinterpret_cast<const std::uint8_t *>(&weights), .size = sizeof weights},
      .tokenizer = {},
      .about = {.data = reinterpret_cast<const std::uint8_t *>(about.data()), .size = about.size()},
      .variant_count = variants.size(),
      .variants = variants.data(),
      .training = nullptr,
      .task = nullptr,
      .attention_layers = 0,
      .attention_pitch = 0,
      .output_tokens = {.ids = weights.outputs.data(), .count = std::ssize(weights.outputs)}};
}

std::vector<Sequence> randomSources(int count) {
  std::mt19937 random(count);
  std::vector<Sequence> sources(count);
  for (Sequence &source : sources) {
    source.resize(random() % 8 == 0 ? maxLength : 1 + (random() % 16));
    std::ranges::generate(source, [&] { return static_cast<Token>(random() % poison); });
  }
  return sources;
}

} // namespace heddle::runtime::fake
