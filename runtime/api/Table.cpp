// The functions behind Api.h. Bindings call them without its wrappers, so they too check handles.
#include "runtime/api/Table.h"

#include "runtime/api/SessionHandle.h"

#include <cstdio>

namespace heddle::api {
namespace {

using runtime::InvalidArgument;
using runtime::Session;

// Callers that were compiled with these must keep working. When one grows, so must the code here.
// A module of WebAssembly, with its shorter pointers, is linked together with its only caller.
static_assert(sizeof(void *) < 8 ||
              (sizeof(heddle_info) == 48 && sizeof(heddle_output) == 80 &&
               sizeof(heddle_notice) == 40 && offsetof(heddle_api, result_free) == 128));

heddle_status describe(const heddle_model *model, heddle_info *info) {
  if (model == nullptr || info == nullptr || info->size < sizeof *info)
    return HEDDLE_INVALID_ARGUMENT;
  const heddle_program &program = static_cast<const Model *>(model)->program;
  const auto narrow = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
  *info = {.size = sizeof *info,
           .about = {reinterpret_cast<const char *>(program.about.data),
                     static_cast<std::size_t>(program.about.size)},
           .source_vocabulary = narrow(program.vocabulary[HEDDLE_SOURCE]),
           .target_vocabulary = narrow(program.vocabulary[HEDDLE_TARGET]),
           .start_token = narrow(program.start_token),
           .end_token = narrow(program.end_token),
           .max_length = narrow(program.max_length),
           .has_tokenizer = program.tokenizer.size > 0};
  return HEDDLE_OK;
}

std::size_t pairName(const heddle_model *model, std::size_t n, char *name, std::size_t capacity) {
  if (model == nullptr)
    return 0;
  const heddle_task &task = runtime::taskOf(static_cast<const Model *>(model)->program);
  if (n >= static_cast<std::size_t>(task.pair_count))
    return 0;
  return std::snprintf(name, name != nullptr ? capacity : 0, "%s-%s",
                       task.languages[task.pairs[n].source].name,
                       task.languages[task.pairs[n].target].name);
}

heddle_status openSession(const heddle_model *model, const heddle_session_options *options,
                          heddle_session **session) {
  if (model == nullptr)
    return heddle_open(nullptr, options, session);
  return SessionHandle::open(static_cast<const Model *>(model)->program, options, session);
}

heddle_status closeSession(heddle_session *session) {
  return session ? SessionHandle::close(static_cast<SessionHandle *>(session))
                 : heddle_close(nullptr);
}

const char *error(const heddle_session *session) {
  return session ? static_cast<const SessionHandle *>(session)->error() : heddle_error(nullptr);
}

heddle_status cancel(heddle_session *session) {
  return session ? static_cast<SessionHandle *>(session)->cancel() : heddle_cancel(nullptr);
}

template <class Work>
heddle_status call(heddle_session *session, heddle_result **out, const Work &work) {
  return session ? static_cast<SessionHandle *>(session)->call(out, work) : heddle_no_session_(out);
}

/// As `call`, where `work(session, options)` returns something for each input.
template <class Work>
heddle_status callBatch(heddle_session *handle, const heddle_options *given, heddle_result **out,
                        const Work &work) {
  return call(handle, out, [&](Session &session, Result &result) {
    const heddle_options options = readOptions(given);
    for (auto &each : work(session, options))
      result.add(std::move(each));
    result.judge(options.fail_on);
  });
}

Session::TextHandler streamTo(const heddle_options &options) {
  if (options.on_text == nullptr)
    return {};
  return [&options](std::size_t index, std::string_view part) {
    if (options.on_text(options.user, index, part.data(), part.size()) != 0)
      throw runtime::Cancelled();
  };
}

runtime::ProgressHandler reportTo(const heddle_options &options, std::size_t index) {
  if (options.on_progress == nullptr)
    return {};
  return [&options, index](std::size_t done, std::size_t total) {
    if (options.on_progress(options.user, index, done, total) != 0)
      throw runtime::Cancelled();
  };
}

/// All are read before any is translated, so that a malformed one fails at once.
std::vector<runtime::Document> readDocuments(std::span<const std::string_view> files,
                                             const runtime::DocumentFormat &format,
                                             const runtime::DocumentLanguages &languages,
                                             bool isDecoded) {
  std::vector<runtime::Document> documents;
  try {
    for (const std::string_view file : files)
      documents.push_back(format.read(std::string(file), languages, isDecoded));
  } catch (const runtime::MalformedDocument &error) {
    throw Failure(HEDDLE_REJECTED, "{}{}",
                  files.size() > 1 ? fmt::format("index {}, ", documents.size()) : "",
                  error.what());
  }
  return documents;
}

heddle_status translate(heddle_session *handle, const heddle_text *texts, std::size_t count,
                        const heddle_options *given, heddle_result **out) {
  return call(handle, out, [&](Session &session, Result &result) {
    const heddle_options options = readOptions(given);
    const std::vector<std::string_view> inputs = readTexts(texts, count, "texts");
    const runtime::DocumentFormat &format = readFormat(options);
    runtime::TranslateOptions all = translateOptions(options, session);
    all.resources = session.load(readResourceFiles(options), all.pair);
    const Session::TextHandler onText = streamTo(options);
    if (format.isLines()) {
      for (runtime::TextResult &each : session.translate(inputs, all, onText))
        result.add(std::move(each));
    } else {
      const auto languages = runtime::documentLanguages(session.model().program, all.pair);
      for (std::size_t index = 0; const runtime::Document &document : readDocuments(
                                      inputs, format, languages, options.is_decoded != 0)) {
        runtime::DocumentResult translated =
            translateDocument(session, document, all, reportTo(options, index));
        if (onText)
          onText(index, translated.bytes);
        result.add(std::move(translated));
        ++index;
      }
    }
    result.judge(options.fail_on);
  });
}

heddle_status translateTokens(heddle_session *handle, const heddle_tokens *sources,
                              std::size_t count, const heddle_options *given, heddle_result **out) {
  return callBatch(handle, given, out, [&](Session &session, const heddle_options &options) {
    const runtime::TranslateOptions all = translateOptions(options, session);
    return session.translateTokens(readSequences(sources, count, "sources"), all.search,
                                   {.prefix = all.prefix, .seed = all.seed}, all.stop, all.pair);
  });
}

heddle_status score(heddle_session *handle, const heddle_text *sources, const heddle_text *targets,
                    std::size_t count, const heddle_options *given, heddle_result **out) {
  return callBatch(handle, given, out, [&](Session &session, const heddle_options &options) {
    return session.score(readTexts(sources, count, "sources"), readTexts(targets, count, "targets"),
                         stopTokenOf(options), readPair(options.pair));
  });
}

heddle_status scoreTokens(heddle_session *handle, const heddle_tokens *sources,
                          const heddle_tokens *targets, std::size_t count,
                          const heddle_options *given, heddle_result **out) {
  return callBatch(handle, given, out, [&](Session &session, const heddle_options &options) {
    return session.scoreTokens(readSequences(sources, count, "sources"),
                               readSequences(targets, count, "targets"), stopTokenOf(options),
                               readPair(options.pair));
  });
}

heddle_status logits(heddle_session *handle, const heddle_tokens *source,
                     const heddle_tokens *target, heddle_result **out) {
  return call(handle, out, [&](Session &session, Result &result) {
    checkNotNull(source, "source");
    checkNotNull(target, "target");
    result.add(session.logits(readSequence(*source, "source"), readSequence(*target, "target")));
  });
}

heddle_status tokenizeFor(heddle_session *handle, const char *pair, const char *text,
                          std::size_t size, std::int32_t side, heddle_result **out) {
  return call(handle, out, [&](Session &session, Result &result) {
    if (side != HEDDLE_SOURCE_SIDE && side != HEDDLE_TARGET_SIDE)
      throw InvalidArgument("side is {}, not HEDDLE_SOURCE_SIDE or HEDDLE_TARGET_SIDE", side);
    result.add(session.tokenize(readText({text, size}, "text"),
                                side == HEDDLE_SOURCE_SIDE ? HEDDLE_SOURCE : HEDDLE_TARGET,
                                readPair(pair)));
  });
}

heddle_status tokenize(heddle_session *handle, const char *text, std::size_t size,
                       std::int32_t side, heddle_result **out) {
  return tokenizeFor(handle, nullptr, text, size, side, out);
}

heddle_status detokenize(heddle_session *handle, const std::int32_t *ids, std::size_t count,
                         heddle_result **out) {
  return call(handle, out, [&](Session &session, Result &result) {
    result.add(session.detokenize(readSequence({ids, count}, "ids")));
  });
}

const Result::Entry *entryOf(const heddle_result *result, std::size_t index) {
  return result ? static_cast<const Result *>(result)->entry(index) : nullptr;
}

const heddle_output *resultOutput(const heddle_result *result, std::size_t index) {
  const Result::Entry *entry = entryOf(result, index);
  return entry ? &entry->output : nullptr;
}

const heddle_output *resultCandidate(const heddle_result *result, std::size_t index,
                                     std::size_t n) {
  const Result::Entry *entry = entryOf(result, index);
  return entry && n < entry->candidates.size() ? &entry->candidates[n] : nullptr;
}

const heddle_notice *resultNotice(const heddle_result *result, std::size_t index, std::size_t n) {
  const Result::Entry *entry = entryOf(result, index);
  return entry && n < entry->notices.size() ? &entry->notices[n] : nullptr;
}

void resultFree(heddle_result *result) { delete static_cast<Result *>(result); }

heddle_status requestNew(heddle_request **request) try {
  if (request == nullptr)
    return HEDDLE_INVALID_ARGUMENT;
  *request = new RequestHandle;
  return HEDDLE_OK;
} catch (const std::bad_alloc &) {
  *request = nullptr;
  return HEDDLE_OUT_OF_MEMORY;
}

void requestCancel(heddle_request *request) {
  if (request != nullptr)
    static_cast<RequestHandle *>(request)->stop.request_stop();
}

void requestFree(heddle_request *request) { delete static_cast<RequestHandle *>(request); }

} // namespace

constexpr heddle_api table = {.version = HEDDLE_API_VERSION,
                              .describe = describe,
                              .open_session = openSession,
                              .close_session = closeSession,
                              .error = error,
                              .cancel = cancel,
                              .translate = translate,
                              .translate_tokens = translateTokens,
                              .score = score,
                              .score_tokens = scoreTokens,
                              .logits = logits,
                              .tokenize = tokenize,
                              .detokenize = detokenize,
                              .result_output = resultOutput,
                              .result_candidate = resultCandidate,
                              .result_notice = resultNotice,
                              .result_free = resultFree,
                              .request_new = requestNew,
                              .request_cancel = requestCancel,
                              .request_free = requestFree,
                              .pair_name = pairName,
                              .tokenize_for = tokenizeFor};

} // namespace heddle::api
