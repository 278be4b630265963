#include "runtime/api/Arguments.h"

#include "runtime/api/Status.h"
#include "runtime/api/Table.h"
#include "runtime/support/Files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace heddle::api {
namespace {

using runtime::InvalidArgument;

/// Far above real use. Past these, a size is a negative number or was never set.
constexpr std::size_t maxStructBytes = 4096;
constexpr std::size_t maxCount = std::size_t{1} << 24;
constexpr std::size_t maxTextBytes = std::size_t{1} << 30;

// Callers that were compiled with these must keep working. When a struct grows, `readStruct` must
// take its old size too. It may have no padding, which could not be told from a later field.
constexpr std::array earlierOptionsSizes{
    offsetof(heddle_options, skip_scores), offsetof(heddle_options, request),
    offsetof(heddle_options, beam_margin), offsetof(heddle_options, format),
    offsetof(heddle_options, is_decoded)};
static_assert(sizeof(void *) < 8 ||
              (sizeof(heddle_session_options) == 32 && earlierOptionsSizes[0] == 48 &&
               earlierOptionsSizes[1] == 144 && earlierOptionsSizes[2] == 160 &&
               earlierOptionsSizes[3] == 168 && earlierOptionsSizes[4] == 216 &&
               sizeof(heddle_options) == 232));

/// A caller with a later header has more fields, which are harmless while they are zero.
template <class Struct>
Struct readStruct(const Struct *given, Struct defaults, const char *source,
                  std::span<const std::size_t> earlierSizes = {}) {
  if (given == nullptr)
    return defaults;
  if ((given->size < sizeof(Struct) && std::ranges::count(earlierSizes, given->size) == 0) ||
      given->size > maxStructBytes)
    throw InvalidArgument("options->size is {}; start from {}()", given->size, source);
  const std::string_view bytes(reinterpret_cast<const char *>(given), given->size);
  if (bytes.find_first_not_of('\0', sizeof(Struct)) != std::string_view::npos)
    throw Failure(HEDDLE_UNSUPPORTED,
                  "an option is set that this library, of version {}, does not have",
                  HEDDLE_API_VERSION);
  std::memcpy(&defaults, given, std::min(given->size, sizeof(Struct)));
  return defaults;
}

template <class T>
std::span<const T> readArray(const T *first, std::size_t count, std::size_t limit,
                             const char *name) {
  if (count > 0)
    checkNotNull(static_cast<const void *>(first), name);
  if (count > limit)
    throw InvalidArgument("{} has a size of {}, and the limit is {}", name, count, limit);
  return {first, count};
}

/// A count for which 0 leaves the model's own setting.
std::optional<int> readOverride(std::int32_t count) {
  if (count == 0)
    return std::nullopt;
  return count == HEDDLE_NONE ? 0 : count;
}

std::optional<float> readMargin(double margin) {
  if (margin == 0)
    return std::nullopt;
  return margin == static_cast<double>(HEDDLE_NONE) ? INFINITY : static_cast<float>(margin);
}

std::optional<runtime::Token> readToken(const std::int32_t *token) {
  return token != nullptr ? std::optional(*token) : std::nullopt;
}

std::optional<runtime::Sampling> readSampling(const heddle_options &options) {
  if (options.temperature == 0 && options.top_p == 0 && options.top_k == 0)
    return std::nullopt;
  return runtime::Sampling{
      .temperature = options.temperature == 0 ? 1 : options.temperature,
      .topK = static_cast<int>(std::clamp<std::int64_t>(options.top_k, INT32_MIN, INT32_MAX)),
      .topP = options.top_p == 0 ? 1 : options.top_p};
}

} // namespace

void checkNotNull(const void *pointer, const char *name) {
  if (pointer == nullptr)
    throw InvalidArgument("{} is NULL", name);
}

heddle_session_options readOptions(const heddle_session_options *options) {
  return readStruct(options, heddle_default_session_options(), "heddle_default_session_options");
}

heddle_options readOptions(const heddle_options *options) {
  const heddle_options read =
      readStruct(options, heddle_default_options(), "heddle_default_options", earlierOptionsSizes);
  if (read.fail_on < HEDDLE_FAIL_ON_ERROR || read.fail_on > HEDDLE_FAIL_NEVER)
    throw InvalidArgument("fail_on is {}, which is no HEDDLE_FAIL_ constant", read.fail_on);
  return read;
}

std::stop_token stopTokenOf(const heddle_options &options) {
  if (options.request == nullptr)
    return {};
  if (options.request->api != &table)
    throw InvalidArgument("the request was made for another model");
  return static_cast<const RequestHandle *>(options.request)->stop.get_token();
}

runtime::TranslateOptions translateOptions(const heddle_options &options,
                                           const runtime::Session &session) {
  const std::optional<runtime::Sampling> sampling = readSampling(options);
  const std::string_view prefix = readText(options.target_prefix, "target_prefix");
  const int beamSize =
      sampling || options.beam_size == HEDDLE_MODEL_DEFAULT
          ? runtime::defaultBeamSize({.nBest = options.n_best, .sampling = sampling},
                                     session.model().program)
          : options.beam_size;
  return {
      .search = {.beamSize = beamSize,
                 .lengthPenalty = options.length_penalty == static_cast<float>(HEDDLE_MODEL_DEFAULT)
                                      ? std::nullopt
                                      : std::optional(options.length_penalty),
                 .maxLength = options.max_length,
                 .nBest = options.n_best,
                 .paperLengthPenalty = options.paper_length_penalty != 0,
                 .scored = options.skip_scores == 0,
                 .sampling = sampling,
                 .beamMargin = readMargin(options.beam_margin),
                 .minLength = readOverride(options.min_length),
                 .noRepeatNgram = readOverride(options.no_repeat_ngram),
                 .repetitionPenalty = options.repetition_penalty == 0
                                          ? std::nullopt
                                          : std::optional(options.repetition_penalty),
                 .firstToken = readToken(options.first_token),
                 .lastToken = readToken(options.last_token),
                 .banned = readSequences(options.banned, options.banned_count, "banned"),
                 .keepsModelBans = options.no_model_bans == 0},
      .raw = options.raw != 0,
      .splitsSentences = options.no_splitting == 0,
      .prefix = session.tokenizePart(prefix),
      .seed = options.seed,
      .stop = stopTokenOf(options),
      .pair = std::string(readPair(options.pair))};
}

const runtime::DocumentFormat &readFormat(const heddle_options &options) {
  return *runtime::blameCaller([&] {
    if (options.format != nullptr)
      return &runtime::formatNamed(options.format);
    const runtime::DocumentFormat &format =
        runtime::formatOfFile(options.file_name != nullptr ? options.file_name : "");
    if (options.output_name != nullptr)
      if (const auto fault = format.faultOfOutput(options.output_name))
        throw Error("cannot write {}: {}; the option `format` says what the input is",
                    options.output_name, *fault);
    return &format;
  });
}

runtime::ResourceFiles readResourceFiles(const heddle_options &options) {
  const auto readPath = [](const char *path, const char *name) {
    checkNotNull(path, name);
    if (*path == '\0')
      throw InvalidArgument("{} is an empty path", name);
    try {
      return runtime::pathNamed(path);
    } catch (const Error &error) {
      throw InvalidArgument("{}: {}", name, error.what());
    }
  };
  runtime::ResourceFiles files;
  if (options.glossary != nullptr)
    files.glossary = readPath(options.glossary, "the glossary");
  for (const char *memory : readArray(options.memories, options.memory_count, maxCount, "memories"))
    files.memories.push_back(readPath(memory, "a memory"));
  return files;
}

std::string_view readText(heddle_text text, const char *name) {
  if (text.size == HEDDLE_TO_NUL) {
    checkNotNull(text.data, name);
    text.size = strlen(text.data);
  }
  const std::span bytes = readArray(text.data, text.size, maxTextBytes, name);
  return bytes.empty() ? "" : std::string_view(bytes.data(), bytes.size());
}

std::vector<std::string_view> readTexts(const heddle_text *texts, std::size_t count,
                                        const char *name) {
  std::vector<std::string_view> views;
  for (const heddle_text &text : readArray(texts, count, maxCount, name))
    views.push_back(readText(text, "a text"));
  return views;
}

runtime::Sequence readSequence(heddle_tokens tokens, const char *name) {
  const std::span ids = readArray(tokens.ids, tokens.count, maxCount, name);
  return {ids.begin(), ids.end()};
}

std::vector<runtime::Sequence> readSequences(const heddle_tokens *sequences, std::size_t count,
                                             const char *name) {
  std::vector<runtime::Sequence> copies;
  for (const heddle_tokens &tokens : readArray(sequences, count, maxCount, name))
    copies.push_back(readSequence(tokens, "a sequence"));
  return copies;
}

} // namespace heddle::api
