#include "tests/runtime/training/FakeTraining.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>

/// A broken promise fails the call, with the line that noticed as its status.
#define REQUIRE(condition)                                                                         \
  if (const bool holds = (condition); !holds)                                                      \
  return __LINE__

namespace heddle::runtime::learnable {
namespace {

/// The table's rows, and then the bias.
constexpr int pitch = 32, biasRow = vocabulary;
using Image = std::array<float, (vocabulary + 1) * pitch>;
using Scores = std::array<float, vocabulary>;

template <class T>
T *at(heddle_address address) {
  return std::bit_cast<T *>(address);
}

std::span<const heddle_row> rowsOf(const heddle_call &call, int side) {
  return {at<heddle_row>(call.tables[side]), static_cast<std::size_t>(call.rows[side])};
}

std::span<const int> keysOf(const heddle_call &call, int side, const heddle_row &row, int keys) {
  return {at<int>(call.tables[side]) + row.keys[keys].first,
          static_cast<std::size_t>(row.keys[keys].count)};
}

/// The source row or slot that a target row translates.
int alignedKey(const heddle_call &call, const heddle_row &row) {
  const std::span<const int> keys = keysOf(call, HEDDLE_TARGET, row, HEDDLE_SOURCE);
  return keys[std::min<int>(row.position, std::ssize(keys) - 1)];
}

Scores logProbabilities(const Image &image, Token word, bool dropped) {
  Scores scores;
  float sum = 0;
  for (int i = 0; i < vocabulary; ++i) {
    scores[i] = (dropped ? 0 : image[(word * pitch) + i]) + image[(biasRow * pitch) + i];
    sum += std::exp(scores[i]);
  }
  for (float &score : scores)
    score -= std::log(sum);
  return scores;
}

int prepare(heddle_context * /*context*/, const heddle_call *call) {
  REQUIRE(call->weights != 0 && call->weights % HEDDLE_BUFFER_ALIGNMENT == 0);
  *at<Image>(call->weights) = *at<Image>(call->state[HEDDLE_VALUES]);
  return 0;
}

int encode(heddle_context * /*context*/, const heddle_call *call) {
  for (const heddle_row &row : rowsOf(*call, HEDDLE_SOURCE))
    at<Token>(call->pools[HEDDLE_SOURCE_CACHE])[row.slot] = row.token;
  return 0;
}

int step(heddle_context * /*context*/, const heddle_call *call) {
  auto *scores = at<float>(call->results[0]);
  auto *tokens = at<Token>(call->results[1]);
  for (const heddle_row &row : rowsOf(*call, HEDDLE_TARGET)) {
    const Token word = at<Token>(call->pools[HEDDLE_SOURCE_CACHE])[alignedKey(*call, row)];
    Scores all = logProbabilities(*at<Image>(call->weights), word, false);
    if (row.banned != noToken)
      all[row.banned] = -1e30F;
    Sequence order(vocabulary);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Token token) { return std::pair(-all[token], token); });
    for (const Token token : std::span(order).first(call->candidates)) {
      *scores++ = all[token];
      *tokens++ = token;
    }
  }
  return 0;
}

/// Checks that a target row stands in a whole sequence, which its source's rows know if they must.
int checkRow(const heddle_call &call, int index, bool backward) {
  const std::span<const heddle_row> targets = rowsOf(call, HEDDLE_TARGET);
  const heddle_row &row = targets[index];
  const std::span<const int> own = keysOf(call, HEDDLE_TARGET, row, HEDDLE_TARGET);
  REQUIRE(row.position < std::ssize(own) && own[row.position] == index);
  REQUIRE(row.token == (row.position == 0 ? startToken : targets[own[row.position - 1]].label));
  REQUIRE(targets[own.back()].label == endToken);

  const std::span<const int> sources = keysOf(call, HEDDLE_TARGET, row, HEDDLE_SOURCE);
  REQUIRE(rowsOf(call, HEDDLE_SOURCE)[sources.back()].token == endToken);
  for (const int key : sources) {
    const heddle_row &source = rowsOf(call, HEDDLE_SOURCE)[key];
    REQUIRE(sources[source.position] == key);
    REQUIRE(std::ranges::equal(keysOf(call, HEDDLE_SOURCE, source, HEDDLE_SOURCE), sources));
    REQUIRE(std::ranges::equal(keysOf(call, HEDDLE_SOURCE, source, HEDDLE_TARGET),
                               backward ? own : own.first(0)));
  }
  return 0;
}

template <bool backward>
int measure(heddle_context * /*context*/, const heddle_call *call) {
  const float smoothing = at<heddle_settings>(call->state[HEDDLE_SETTINGS])->label_smoothing;
  Image &gradients = *at<Image>(call->state[HEDDLE_GRADIENTS]);
  for (int index = 0; index < call->rows[HEDDLE_TARGET]; ++index) {
    if (const int status = checkRow(*call, index, backward); status != 0)
      return status;
    const heddle_row &row = rowsOf(*call, HEDDLE_TARGET)[index];
    const heddle_row &source = rowsOf(*call, HEDDLE_SOURCE)[alignedKey(*call, row)];
    const bool dropped = backward && (row.noise ^ source.noise) % 8 == 0;
    const Scores scores =
        logProbabilities(*at<Image>(call->state[HEDDLE_VALUES]), source.token, dropped);

    const float plain = source.token == spoilsLoss ? NAN : -scores[row.label];
    const float uniform = -std::accumulate(scores.begin(), scores.end(), 0.0F) / vocabulary;
    at<float>(call->results[0])[index * HEDDLE_LOSS_PITCH] = std::lerp(plain, uniform, smoothing);
    at<float>(call->results[1])[index * HEDDLE_LOSS_PITCH] = plain;
    for (int i = 0; backward && i < vocabulary; ++i) {
      const float wanted = (i == row.label ? 1 - smoothing : 0) + (smoothing / vocabulary);
      const float slope = source.token == spoilsGradient ? INFINITY : std::exp(scores[i]) - wanted;
      gradients[(biasRow * pitch) + i] += slope;
      gradients[(source.token * pitch) + i] += dropped ? 0 : slope;
    }
  }
  for (int stage = 1; backward && stage <= 2; ++stage)
    call->listener->reached(call->listener, stage);
  return 0;
}

int update(heddle_context * /*context*/, const heddle_call *call) {
  const heddle_settings &settings = *at<heddle_settings>(call->state[HEDDLE_SETTINGS]);
  REQUIRE(settings.clip_norm > 0 && std::isfinite(settings.clip_norm));
  Image &values = *at<Image>(call->state[HEDDLE_VALUES]);
  Image &gradients = *at<Image>(call->state[HEDDLE_GRADIENTS]);
  Image &first = *at<Image>(call->state[HEDDLE_FIRST_MOMENTS]);
  Image &second = *at<Image>(call->state[HEDDLE_SECOND_MOMENTS]);

  const float norm =
      settings.gradient_scale *
      std::sqrt(std::inner_product(gradients.begin(), gradients.end(), gradients.begin(), 0.0F));
  *at<float>(call->results[0]) = norm;
  if (!std::isfinite(norm))
    return 0;
  const float scale = settings.gradient_scale * std::min(1.0F, settings.clip_norm / norm);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float slope = scale * std::exchange(gradients[i], 0);
    first[i] = std::lerp(slope, first[i], settings.beta1);
    second[i] = std::lerp(slope * slope, second[i], settings.beta2);
    const float direction = first[i] * settings.correction1 /
                            (std::sqrt(second[i] * settings.correction2) + settings.epsilon);
    values[i] -= settings.learning_rate * (direction + (settings.weight_decay * values[i]));
  }
  return 0;
}

constexpr heddle_variant variantFor(const char *isa) {
  return {isa,           encode, step,    nullptr, prepare, measure<false>,
          measure<true>, update, nullptr, nullptr};
}

constexpr std::array variants{variantFor("sse2"), variantFor("neon")};
constexpr std::array<heddle_parameter, 2> parameters{{
    {"table", 2, vocabulary, vocabulary, pitch, 0, 2},
    {"bias", 1, 1, vocabulary, pitch, sizeof(float) * biasRow * pitch, 1},
}};
constexpr Image initialValues{0.25F, -0.5F};
constexpr std::string_view folder = "\x81\xab"
                                    "config.json"
                                    "\xb7"
                                    "{\"model_type\": \"fake\"}\n";

} // namespace

heddle_program program() noexcept {
  static const heddle_training training{
      .image_bytes = sizeof(Image),
      .learned_bytes = sizeof(Image),
      .scratch_bytes = 0,
      .prepared_bytes = sizeof(Image),
      .parameter_count = parameters.size(),
      .parameters = parameters.data(),
      .initial_values = {reinterpret_cast<const std::uint8_t *>(&initialValues), sizeof(Image)},
      .folder = {reinterpret_cast<const std::uint8_t *>(folder.data()), folder.size()},
      .origin = {}};
  return {.version = HEDDLE_PROGRAM_VERSION,
          .vocabulary = {vocabulary, vocabulary},
          .start_token = startToken,
          .end_token = endToken,
          .max_length = maxLength,
          .logits_pitch = vocabulary,
          .recurrent = 0,
          .row_bytes = {4, 4, sizeof(Token), sizeof(Token)},
          .weights = {},
          .tokenizer = {},
          .about = {},
          .variant_count = variants.size(),
          .variants = variants.data(),
          .training = &training,
          .task = nullptr,
          .attention_layers = 0,
          .attention_pitch = 0,
          .output_tokens = {}};
}

} // namespace heddle::runtime::learnable
