#include "runtime/corpora/TableRows.h"

#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle {

bool hasWords(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,:/%+- ") != std::string_view::npos;
}

int TableRow::filled() const {
  return static_cast<int>(std::ranges::count(cells, false, runtime::isBlank));
}

bool RowReader::read(TableRow &row) {
  do {
    if (!lines.read(line))
      return false;
    row.cells.clear();
    row.inQuotes.clear();
    row.line = lines.linesRead();
    row.fault = nullptr;
    for (at = 0; at <= line.size() && row.fault == nullptr; ++at) {
      const std::size_t start = line.find_first_not_of(' ', at);
      row.inQuotes.push_back(style.quoted && start < line.size() && line[start] == '"');
      if (row.inQuotes.back())
        readQuotedCell(row);
      else
        readPlainCell(row);
    }
  } while (row.filled() == 0 && row.fault == nullptr);
  return true;
}

void RowReader::readPlainCell(TableRow &row) {
  const std::size_t end = std::min(line.find(style.delimiter, at), line.size());
  row.cells.push_back(line.substr(at, end - at));
  at = end;
}

void RowReader::readQuotedCell(TableRow &row) {
  // A stray quote must not swallow the rest of a file.
  constexpr int mostLines = 100;
  std::string &cell = row.cells.emplace_back();
  for (at = line.find('"', at) + 1;;) {
    const std::size_t quote = line.find('"', at);
    cell.append(line, at, quote - at);
    if (quote == std::string::npos) {
      if (lines.linesRead() - row.line >= mostLines || !lines.read(line)) {
        row.fault = "a quote is never closed";
        return;
      }
      cell += '\n';
      at = 0;
    } else if (line.compare(quote, 2, "\"\"") == 0) {
      cell += '"';
      at = quote + 2;
    } else {
      at = std::min(line.find_first_not_of(' ', quote + 1), line.size());
      break;
    }
  }
  if (at < line.size() && line[at] != style.delimiter)
    row.fault = "text follows the quote that closes a cell";
}

bool quotesItsCells(const std::filesystem::path &path) {
  // A writer that quotes always does so for a quote, a tab or a line break. It may also do so for
  // every comma, as Excel does, or for all text.
  bool needed = false, forEachComma = true, forAllText = true;
  RowReader rows(path, {.delimiter = '\t', .quoted = true});
  for (TableRow row; rows.read(row);) {
    if (row.fault != nullptr)
      return false;
    if (row.filled() < 2)
      continue;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string &cell = row.cells[i];
      const auto has = [&](const char *any) {
        return cell.find_first_of(any) != std::string::npos;
      };
      const bool inQuotes = row.inQuotes[i];
      if (inQuotes ? has("\t") && has("\n") : has("\""))
        return false;
      needed = needed || (inQuotes && has("\"\t\n"));
      forEachComma = forEachComma && inQuotes == has(",");
      forAllText = forAllText && (inQuotes || !hasWords(cell));
    }
  }
  return needed || forEachComma || forAllText;
}

} // namespace heddle
