#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Passes UTF-8 through as it arrives, and converts to it UTF-16 that has a byte-order mark. What
/// is ill-formed in either is left ill-formed, for the line that has it to report.
class Transcoder {
public:
  /// The result lasts until the next call, or as long as `bytes`.
  std::string_view feed(std::string_view bytes);
  /// At the end of the input: what was held back.
  std::string_view finish();

private:
  enum class Encoding : std::uint8_t { Unknown, Utf8, Utf16Little, Utf16Big };

  void convertUtf16();

  Encoding encoding = Encoding::Unknown;
  /// Too few bytes to tell a mark, or to make a character.
  std::string held;
  std::string converted;
};

} // namespace heddle::runtime
