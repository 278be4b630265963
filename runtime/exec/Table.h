#pragma once

#include "runtime/Program.h"

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

namespace heddle::runtime {

/// Builds one side's table: a heddle_row for each row, then the lists that they point to. It keeps
/// its memory from one use to the next.
class Table {
public:
  /// Starts a table to which exactly `rows` rows will be added.
  void reset(int rows) {
    rowCount = rows;
    added = 0;
    words.resize(rows * wordsPerRow);
  }

  void addRow(const heddle_row &row) {
    assert(added < rowCount);
    std::memcpy(&words[added++ * wordsPerRow], &row, sizeof row);
  }

  /// Adds a list to be filled through `list`.
  heddle_span addList(int count) {
    const heddle_span span{.first = size(), .count = count};
    words.resize(words.size() + count);
    return span;
  }

  heddle_span addList(std::span<const std::int32_t> entries) {
    const heddle_span span{.first = size(), .count = static_cast<int>(entries.size())};
    words.insert(words.end(), entries.begin(), entries.end());
    return span;
  }

  /// Adds the list `first`, `first` + 1, and so on.
  heddle_span addRange(int first, int count) {
    const heddle_span span = addList(count);
    std::iota(words.begin() + span.first, words.end(), first);
    return span;
  }

  /// Becomes `other`, with copies of its last row up to `rows`.
  void assignPadded(const Table &other, int rows) {
    assert(other.added > 0 && other.added == other.rowCount && rows >= other.rowCount);
    reset(rows);
    const int shift = (rows - other.rowCount) * static_cast<int>(wordsPerRow);
    for (int index = 0; index < rows; ++index) {
      heddle_row row;
      std::memcpy(&row, &other.words[std::min(index, other.rowCount - 1) * wordsPerRow],
                  sizeof row);
      for (heddle_span &keys : row.keys)
        keys.first += shift;
      addRow(row);
    }
    addList(std::span(other.words).subspan(other.rowCount * wordsPerRow));
  }

  /// Valid until the next list is added.
  std::span<std::int32_t> list(heddle_span span) {
    return std::span(words).subspan(span.first, span.count);
  }

  [[nodiscard]] int rows() const { return rowCount; }
  [[nodiscard]] int rowsAdded() const { return added; }
  /// In int32.
  [[nodiscard]] int size() const { return static_cast<int>(words.size()); }
  [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words)); }

private:
  static constexpr std::size_t wordsPerRow = sizeof(heddle_row) / sizeof(std::int32_t);

  std::vector<std::int32_t> words;
  int rowCount = 0;
  int added = 0;
};

} // namespace heddle::runtime
