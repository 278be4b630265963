#pragma once

#include "runtime/support/Transcoder.h"
#include "runtime/text/Segment.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

struct Line {
  /// From 1.
  std::int64_t number = 0;
  /// Without its ending or a byte-order mark. It is UTF-8 unless the input was ill-formed.
  std::string text;
  /// LF or CRLF, or nothing at the end of the input.
  std::string ending;
  /// It has more than LineSplitter::maxBytes, and `text` is empty. Such a line is given out at
  /// once, so its ending may not be known.
  bool overflowed = false;
  /// As in a Segment. A splitter finds neither, but another source of lines may know them.
  std::vector<Span> spans = {};
  std::optional<std::int64_t> count = {};
};

/// Cuts text into lines as it arrives, at LF or CRLF, in bounded memory.
class LineSplitter {
public:
  /// A novel's worth.
  static constexpr std::size_t maxBytes = std::size_t{1} << 20;

  LineSplitter() = default;
  /// A line of more than `limit` bytes overflows, in place of one of more than `maxBytes`.
  explicit LineSplitter(std::size_t limit) : limit(limit) {}

  /// The lines that `bytes` completes.
  std::vector<Line> feed(std::string_view bytes);
  /// At the end of the input: the last line, if it had no newline.
  std::vector<Line> finish();

private:
  std::vector<Line> split(std::string_view text);
  Line takeLine(bool hasNewline);

  std::size_t limit = maxBytes;
  Transcoder transcoder;
  std::string current;
  std::int64_t count = 0;
  /// Within the rest of a line that overflowed.
  bool skipping = false;
};

} // namespace heddle::runtime
