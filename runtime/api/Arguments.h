// Checks what a caller passed, and gives it in the runtime's terms. Everything here throws, and
// calls an argument by `name`.
#pragma once

#include "runtime/api/Api.h"
#include "runtime/session/Documents.h"

namespace heddle::api {

void checkNotNull(const void *pointer, const char *name);

/// The caller's options as this version knows them, or the defaults for null.
heddle_session_options readOptions(const heddle_session_options *options);
heddle_options readOptions(const heddle_options *options);

std::stop_token stopTokenOf(const heddle_options &options);
runtime::TranslateOptions translateOptions(const heddle_options &options,
                                           const runtime::Session &session);

/// A null name is that of the default pair.
inline std::string_view readPair(const char *name) { return name != nullptr ? name : ""; }

std::string_view readText(heddle_text text, const char *name);
std::vector<std::string_view> readTexts(const heddle_text *texts, std::size_t count,
                                        const char *name);

runtime::Sequence readSequence(heddle_tokens tokens, const char *name);
std::vector<runtime::Sequence> readSequences(const heddle_tokens *sequences, std::size_t count,
                                             const char *name);

const runtime::DocumentFormat &readFormat(const heddle_options &options);
runtime::ResourceFiles readResourceFiles(const heddle_options &options);

} // namespace heddle::api
