// The readers of tables and of TMX, which have both sides in one file. Each reader throws Error.
#pragma once

#include "runtime/corpora/Corpus.h"

namespace heddle {

/// Reads TSV, CSV and the like. The contents decide the delimiter, and `extension` is only a hint.
void readTable(const Corpus &corpus, std::string_view extension, const PairHandler &use);
/// Reads a translation memory.
void readTmx(const Corpus &corpus, const PairHandler &use);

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

} // namespace heddle
