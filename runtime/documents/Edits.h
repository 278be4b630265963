// What formats share for finding places in a file, and for changing only those.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// Puts `text` in the place of the bytes from `begin` up to `end`.
struct Edit {
  std::size_t begin, end;
  std::string text;
};

/// `original` with `edits`, which must not overlap. Those at one place keep their order.
std::string applyEdits(std::string_view original, std::vector<Edit> edits);

/// The lines of a text, which end at LF, CRLF or CR.
class LineIndex {
public:
  explicit LineIndex(std::string_view text);

  /// The line that the byte at `offset` is in, from 1.
  [[nodiscard]] std::int64_t lineAt(std::size_t offset) const;
  /// Where a line begins, from 1. Past the last line, it is the end of the text.
  [[nodiscard]] std::size_t beginningOf(std::int64_t line) const;
  /// The text's first line ending, or LF if it has none. New lines should have the same.
  [[nodiscard]] std::string_view ending() const { return firstEnding; }

private:
  std::vector<std::size_t> beginnings;
  std::size_t size;
  std::string_view firstEnding = "\n";
};

} // namespace heddle::runtime
