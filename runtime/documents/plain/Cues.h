// The syntax of SRT and WebVTT files: their cues, and the tags and escapes in a cue's text.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

enum class SubtitleFormat : std::uint8_t { Srt, WebVtt };

struct Cue {
  /// In milliseconds.
  std::int64_t start, stop;
  /// Views into the file, without their endings. Some may be blank.
  std::vector<std::string_view> lines = {};
};

/// Throws MalformedDocument.
std::vector<Cue> findCues(std::string_view text, SubtitleFormat format);

struct CueToken {
  enum class Kind : std::uint8_t {
    /// It neither begins nor ends with a space.
    Words,
    Space,
    LineBreak,
    StartTag,
    EndTag,
    /// A timestamp, the reading of a ruby, or an override such as {\an8}.
    Mark,
    /// The dash or ">>" that begins the words of another speaker.
    SpeakerSign,
  };

  Kind kind;
  /// A view into the file.
  std::string_view spelling;
  /// For a tag, in lower case.
  std::string name = {};
};

std::vector<CueToken> tokenizeCueLine(std::string_view line, SubtitleFormat format);

/// Reads and writes the text between the tags of one file.
class CueEscapes {
public:
  explicit CueEscapes(SubtitleFormat format) : format(format) {}

  std::string decode(std::string_view spelling);
  /// `text` must have no line break.
  [[nodiscard]] std::string encode(std::string_view text) const;

private:
  SubtitleFormat format;
  /// HTML's other names, such as "&eacute;", stay in the text, where the rules for sentences read
  /// them. Those that the file has are not escaped again.
  std::set<std::string, std::less<>> keptReferences;
};

} // namespace heddle::runtime
