#include "runtime/api/Arguments.h"

#include "runtime/api/Status.h"

namespace heddle::api {
namespace {

using runtime::InvalidArgument;

/// Far above real use. Past these, a size is a negative number or was never set.
constexpr std::size_t maxStructBytes = 4096;
constexpr std::size_t maxCount = std::size_t{1} << 24;
constexpr std::size_t maxTextBytes = std::size_t{1} << 30;

// Callers that were compiled with these must keep working. When a struct grows, `readStruct` must
// take its old size too. It may have no padding, which could not be told from a later field.
static_assert(sizeof(heddle_session_options) == 32 && sizeof(heddle_options) == 48);

/// A caller with a later header has more fields, which are harmless while they are zero.
template <class Struct>
Struct readStruct(const Struct *given, const Struct &defaults, const char *source) {
  if (given == nullptr)
    return defaults;
  if (given->size < sizeof(Struct) || given->size > maxStructBytes)
    throw InvalidArgument("options->size is {}; start from {}()", given->size, source);
  const std::string_view bytes(reinterpret_cast<const char *>(given), given->size);
  if (bytes.find_first_not_of('\0', sizeof(Struct)) != std::string_view::npos)
    throw Failure(HEDDLE_UNSUPPORTED,
                  "an option is set that this library, of version {}, does not have",
                  HEDDLE_API_VERSION);
  return *given;
}

template <class T>
std::span<const T> readArray(const T *first, std::size_t count, std::size_t limit,
                             const char *name) {
  if (count > 0)
    checkNotNull(first, name);
  if (count > limit)
    throw InvalidArgument("{} has a size of {}, and the limit is {}", name, count, limit);
  return {first, count};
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
      readStruct(options, heddle_default_options(), "heddle_default_options");
  if (read.fail_on < HEDDLE_FAIL_ON_ERROR || read.fail_on > HEDDLE_FAIL_NEVER)
    throw InvalidArgument("fail_on is {}, which is no HEDDLE_FAIL_ constant", read.fail_on);
  return read;
}

runtime::TranslateOptions translateOptions(const heddle_options &options) {
  return {.search = {.beamSize = options.beam_size,
                     .lengthPenalty = options.length_penalty,
                     .maxLength = options.max_length,
                     .nBest = options.n_best},
          .raw = options.raw != 0};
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
