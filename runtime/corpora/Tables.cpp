#include "runtime/corpora/Names.h"
#include "runtime/corpora/Readers.h"
#include "runtime/corpora/TableRows.h"
#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <span>

namespace heddle {
namespace {

/// How many rows are sampled to find a table's delimiter, and how many are searched for its header.
constexpr std::size_t sampledRows = 200, headRows = 10;

/// The first rows of a file, read in one way.
struct TableSample {
  /// A glossary may begin with any number of terms to keep, so only its pairs count as sampled.
  TableSample(const Corpus &corpus, TableStyle style) : style(style) {
    RowReader reader(corpus.source, style);
    std::map<std::size_t, int> widths;
    for (TableRow row; rows.size() < sampledRows && reader.read(row);) {
      if (corpus.sides.isGlossary && row.filled() < 2 && rows.size() >= headRows)
        continue;
      rows.push_back(row);
      if (row.filled() > 1 && row.fault == nullptr && ++widths[row.cells.size()] > regular) {
        width = row.cells.size();
        ++regular;
      }
    }
    const auto body = std::ranges::find_if(rows, [](auto &row) { return row.filled() > 1; });
    titles = std::min<std::size_t>(body - rows.begin(), headRows);
  }

  [[nodiscard]] bool isRegularIn(double share) const {
    return regular > 0 && regular >= share * static_cast<double>(rows.size() - titles);
  }

  TableStyle style;
  std::vector<TableRow> rows;
  /// The commonest number of cells, and the rows that have it.
  std::size_t width = 0;
  int regular = 0;
  /// The rows of a single cell that come first.
  std::size_t titles = 0;
};

/// Samples the file with the delimiter that gives the most regular rows. Returns nothing if the
/// file is not a table.
std::optional<TableSample> sampleTable(const Corpus &corpus, std::string_view extension) {
  TableSample best(corpus, {.delimiter = '\t', .quoted = quotesItsCells(corpus.source)});
  if (best.isRegularIn(extension == ".tsv" ? 0 : 0.5))
    return best;
  // In a tie, the delimiter that is rarer in prose wins.
  for (const char delimiter : {'|', ';', ','})
    if (TableSample other(corpus, {.delimiter = delimiter, .quoted = true});
        other.regular > best.regular)
      best = std::move(other);
  if (corpus.sides.isGlossary)
    return best.regular > 0 ? std::optional(best) : std::nullopt;
  // Plain sentences have commas too, but neither most of them nor the same number each.
  const auto divided =
      std::ranges::count_if(best.rows, [](auto &row) { return row.cells.size() > 1; });
  if (2 * divided < std::ssize(best.rows) || !best.isRegularIn(extension == ".csv" ? 0 : 0.9))
    return std::nullopt;
  return best;
}

std::optional<Places> numberedColumns(const Sides &sides) {
  std::vector<int> numbers;
  for (const std::string &column : sides.columns) {
    int number = 0;
    const char *end = column.data() + column.size();
    if (std::from_chars(column.data(), end, number).ptr == end && number > 0)
      numbers.push_back(number - 1);
  }
  return numbers.size() == 2 ? std::optional(Places{numbers[0], numbers[1]}) : std::nullopt;
}

/// The only two columns that are filled, or else the only two with words, as beside an index.
Places evidentColumns(std::span<const TableRow> rows, std::size_t width) {
  if (width == 2)
    return {0, 1};
  const auto isFilled = [](std::string_view cell) { return !runtime::isBlank(cell); };
  for (bool (*holds)(std::string_view) : {+isFilled, hasWords}) {
    std::vector<int> columns;
    for (std::size_t column = 0; column < width; ++column)
      if (2 * std::ranges::count_if(rows,
                                    [&](const TableRow &row) {
                                      return column < row.cells.size() && holds(row.cells[column]);
                                    }) >
          std::ssize(rows))
        columns.push_back(static_cast<int>(column));
    if (columns.size() == 2)
      return {columns[0], columns[1]};
  }
  return {};
}

/// Where in a table the pairs are.
struct TableLayout {
  TableLayout(const TableSample &sample, const Sides &sides) : width(sample.width) {
    const std::optional<Places> numbered = numberedColumns(sides);
    const Sides named = numbered ? Sides{.pair = sides.pair} : sides;
    std::span<const TableRow> body = std::span(sample.rows).subspan(sample.titles);
    // In a glossary, what looks like a title is a term to keep, unless a header follows it.
    firstLine = (sides.isGlossary ? sample.rows.front() : body.front()).line;
    const auto head = body.first(std::min(body.size(), headRows));
    const auto found =
        std::ranges::find_if(head, [&](const TableRow &row) { return isHeader(row.cells, named); });
    if (found != head.end()) {
      const auto isFull = [&](const TableRow &row) { return row.filled() >= found->filled(); };
      if (std::count_if(head.begin(), found, isFull) > 1)
        throw Error(
            "line {}: this row looks like a header, but the rows before it look like pairs; "
            "remove it or them, or put a header on the first line",
            found->line);
      header = found->cells;
      width = header.size();
      firstLine = found->line;
      body = body.subspan(found - head.begin() + 1);
    }

    try {
      places = numbered ? *numbered : choose(body, sides);
      if (std::cmp_greater_equal(std::max(places.source, places.target), width))
        throw Error("this row has {} columns, too few for --columns", width);
    } catch (const Error &error) {
      throw Error("line {}: {}", firstLine, error.what());
    }
  }

  [[nodiscard]] Places choose(std::span<const TableRow> body, const Sides &sides) const {
    if (const Places named = findSides(header, sides); named.complete())
      return named;
    const Places evident = evidentColumns(body, width);
    if (evident.complete() && (header.empty() || (sides.pair.empty() && sides.columns.empty())))
      return evident;
    if (!header.empty() || !sides.columns.empty())
      throw Error("this row does not name the sides: {}",
                  explainMissingSides(header.empty() ? body.front().cells : header, sides));
    throw Error("this row has {} columns, and no header says which are the source and the target; "
                "{}",
                width,
                sides.canBeNamed ? "give their names or numbers, as in --columns 1 2"
                                 : sides.remedy());
  }

  std::size_t width;
  std::int64_t firstLine = 0;
  NameList header;
  Places places;
};

TableLayout layoutOf(const TableSample &sample, const Corpus &corpus) {
  try {
    return {sample, corpus.sides};
  } catch (const Error &error) {
    throw Error("{}, {}", corpus.name(), error.what());
  }
}

void checkRow(const TableRow &row, const TableLayout &layout, char delimiter,
              const Corpus &corpus) {
  if (row.fault != nullptr)
    throw Error(
        "{}, line {}: in this row {}; a cell with quotes must be in quotes itself, with its "
        "own doubled",
        corpus.name(), row.line, row.fault);
  // Of more than two columns the last may be blank, and so would hide a cell that has been split.
  const auto spare = std::span(row.cells).subspan(std::min(layout.width, row.cells.size()));
  if (layout.width > 2 ? !spare.empty() : !std::ranges::all_of(spare, runtime::isBlank))
    throw Error("{}, line {}: this row has {} columns, not {}; a cell that has a {} must be in "
                "quotes",
                corpus.name(), row.line, row.cells.size(), layout.width,
                delimiter == '\t' ? "tab" : fmt::format("'{}'", delimiter));
}

/// In a table of many languages, a term that others have translated is not one to keep.
bool awaitsTranslation(const TableRow &row, const TableLayout &layout) {
  for (int column = 0; column < std::ssize(layout.header); ++column)
    if (column != layout.places.source && !runtime::isBlank(row.cells[column]) &&
        runtime::isBlank(row.cells[layout.places.target]) && namesLanguage(layout.header[column]))
      return true;
  return false;
}

void readTargets(const Corpus &corpus, const PairHandler &use) {
  LineReader lines(corpus.source);
  for (std::string line; lines.read(line);) {
    if (runtime::isBlank(line))
      continue;
    if (!corpus.sides.targetsSuffice)
      throw Error(
          "{}, line {}: this row has one column, but a pair needs two; give a file for each "
          "side, or one of TSV, CSV, TMX or JSON Lines",
          corpus.name(), lines.linesRead());
    use({.source = "", .target = line, .line = lines.linesRead()});
  }
}

/// Reads a glossary in which no term has a target. A spreadsheet may end each with a delimiter.
void readKeptTerms(const Corpus &corpus, const PairHandler &use) {
  RowReader rows(corpus.source, {.delimiter = '\t', .quoted = true});
  for (TableRow row; rows.read(row);) {
    const std::string_view cell = row.cells.front();
    use({.source = onOneLine(cell.substr(0, cell.find_last_not_of(",;") + 1)),
         .target = "",
         .line = row.line});
  }
}

} // namespace

void readTable(const Corpus &corpus, std::string_view extension, const PairHandler &use) {
  const bool isPlain = corpus.sides.targetsSuffice && extension != ".csv" && extension != ".tsv";
  const auto sample = isPlain ? std::nullopt : sampleTable(corpus, extension);
  if (!sample && corpus.sides.isGlossary)
    return readKeptTerms(corpus, use);
  if (!sample)
    return readTargets(corpus, use);

  const TableLayout layout = layoutOf(*sample, corpus);
  RowReader rows(corpus.source, sample->style);
  for (TableRow row; rows.read(row);) {
    // Files that were joined keep their headers.
    if (row.fault == nullptr && (row.line < layout.firstLine || row.cells == layout.header))
      continue;
    checkRow(row, layout, sample->style.delimiter, corpus);
    row.cells.resize(layout.width);
    if (corpus.sides.isGlossary && awaitsTranslation(row, layout))
      continue;
    use({.source = laidOut(row.cells[layout.places.source], corpus.sides),
         .target = laidOut(row.cells[layout.places.target], corpus.sides),
         .line = row.line});
  }
}

} // namespace heddle
