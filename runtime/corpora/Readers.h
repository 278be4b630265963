// The readers of the formats that have both sides in one file. Each reader throws Error.
#pragma once

#include "runtime/corpora/Corpus.h"
#include "runtime/documents/Document.h"

namespace heddle {

/// Reads TSV, CSV and the like. The contents decide the delimiter, and `extension` is only a hint.
void readTable(const Corpus &corpus, std::string_view extension, const PairHandler &use);
/// Reads a translation memory.
void readTmx(const Corpus &corpus, const PairHandler &use);
/// Reads a PO or XLIFF file. Nothing if the corpus is neither.
std::optional<runtime::Document> readCatalogue(const Corpus &corpus);
/// Hands over the translations of a catalogue that need no review.
void readApproved(const runtime::Document &catalogue, const PairHandler &use);

/// The extension that tells the format: ".tsv" for both a.tsv and a.tsv.gz.
std::string extensionOf(const std::filesystem::path &path);
/// The visible ASCII characters at the start of a file, which are the same in UTF-8 and UTF-16.
std::string openingOf(const std::filesystem::path &path);

/// `text` with one space for each run of spaces, tabs and line breaks, and none at its ends.
inline std::string onOneLine(std::string_view text) {
  std::string line;
  for (const char c : text) {
    if (c != ' ' && c != '\t' && c != '\n' && c != '\r')
      line += c;
    else if (!line.empty() && !line.ends_with(' '))
      line += ' ';
  }
  if (line.ends_with(' '))
    line.pop_back();
  return line;
}

inline std::string laidOut(std::string_view text, const Sides &sides) {
  return sides.keepsLayout ? std::string(text) : onOneLine(text);
}

} // namespace heddle
