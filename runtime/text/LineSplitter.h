#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

struct Line {
  /// Without its line ending or a byte-order mark.
  std::string text;
  /// It had more than LineSplitter::maxBytes, and `text` is empty.
  bool overflowed = false;
};

/// Cuts UTF-8 into lines as it arrives, at LF or CRLF, in bounded memory. Throws Error if the
/// input turns out to be UTF-16.
class LineSplitter {
public:
  /// Far more than any model's longest sequence.
  static constexpr std::size_t maxBytes = std::size_t{1} << 20;

  /// The lines that `bytes` completes.
  std::vector<Line> feed(std::string_view bytes);
  /// At the end of the input: the last line, if it had no newline.
  std::vector<Line> finish();

private:
  void append(std::string_view bytes);
  Line takeLine();

  Line current;
  bool atStart = true;
};

} // namespace heddle::runtime
