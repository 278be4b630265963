#pragma once

#include "runtime/corpora/FileReader.h"

#include <string>
#include <vector>

namespace heddle {

/// How a table is written.
struct TableStyle {
  char delimiter = '\t';
  /// Whether a cell may be in quotes, as in RFC 4180. If not, quotes are text like any other.
  bool quoted = false;
};

struct TableRow {
  std::vector<std::string> cells;
  /// For each cell, whether it was in quotes.
  std::vector<bool> inQuotes;
  /// Where it begins, from 1.
  std::int64_t line = 0;
  /// What is wrong with its quotes, or null.
  const char *fault = nullptr;

  /// The cells that are not blank.
  [[nodiscard]] int filled() const;
};

/// Whether a cell has more than a number or a date.
bool hasWords(std::string_view cell);

/// Cuts a file into rows and cells. Failures throw Error.
class RowReader {
public:
  RowReader(const std::filesystem::path &path, TableStyle style) : lines(path), style(style) {}

  /// Reads the next row that is not blank. Returns false after the last.
  bool read(TableRow &row);

private:
  /// Each reads a cell from `at`, and leaves that at the delimiter or the end of the row.
  void readPlainCell(TableRow &row);
  void readQuotedCell(TableRow &row);

  LineReader lines;
  TableStyle style;
  std::string line;
  std::size_t at = 0;
};

/// Whether a file with tabs puts cells in quotes. Most do not, and have sentences that begin with
/// one; a spreadsheet's do. It may read the whole file.
bool quotesItsCells(const std::filesystem::path &path);

} // namespace heddle
