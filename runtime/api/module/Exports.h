// What module.mjs calls. Each function takes a request in JSON, and gives a reply in JSON that
// lasts until the next call. So the script need not know how any struct is laid out. Long runs of
// bytes stay out of the JSON, which has [address, size] for each.
//
// The reply to a call that fails is {"error": {"status", "message"}}.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
extern "C" {

/// Opens the instance's one session: {"batchSize"} -> {"about", "isa", "pairs"}.
const char *heddle_js_open(const char *request) noexcept;

/// {"texts": [bytes], "glossary": file, "memories": [file], other options}
///     -> {"outputs": [{"bytes", "score", "warnings"}]}, where a file is {"name", "bytes"}.
const char *heddle_js_translate(const char *request) noexcept;
}
// NOLINTEND(readability-identifier-naming)
