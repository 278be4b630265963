// Joins the formats of documents to a session.
#pragma once

#include "runtime/documents/formats/Formats.h"
#include "runtime/session/Session.h"

namespace heddle::runtime {

/// Told how many of a document's distinct segments have been translated.
using ProgressHandler = std::function<void(std::size_t done, std::size_t total)>;

/// The languages of a pair of `program`, as documents name them.
DocumentLanguages documentLanguages(const heddle_program &program, std::string_view pair);

struct DocumentResult {
  /// The translated file.
  std::string bytes;
  double score = 0;
  struct PlacedNotice {
    /// From 1, or 0 if the file has no lines. Any key of the place begins the message.
    std::int64_t line;
    Notice notice;
  };
  /// In order of line. A unit with an error has stayed as it was.
  std::vector<PlacedNotice> notices = {};
};

/// Translates the units of `document` that the memory lacks, each distinct one once, and writes it.
DocumentResult translateDocument(Session &session, const Document &document,
                                 const TranslateOptions &options,
                                 const ProgressHandler &onProgress = {});

} // namespace heddle::runtime
