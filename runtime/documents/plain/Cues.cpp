#include "runtime/documents/plain/Cues.h"

#include "runtime/documents/Document.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <charconv>

namespace heddle::runtime {
namespace {

bool hasCueArrow(std::string_view line) { return line.find("-->") != std::string_view::npos; }

/// SRT has no specification, so this takes the spellings that players take.
std::optional<Cue> parseCueTimes(std::string_view line, SubtitleFormat format) {
  const auto timesOf = [](Text time) {
    return Regex(UR"([ \t]*+)" + std::u32string(time) + UR"([ \t]*+-->[ \t]*+)" +
                 std::u32string(time) + UR"((?!\S))");
  };
  static const Regex srt = timesOf(U"([0-9]{1,6}):([0-9]{1,2}):([0-9]{1,2})(?:[,.:]([0-9]{1,4}))?");
  static const Regex webVtt =
      timesOf(UR"((?:([0-9]{1,6}):)?([0-5][0-9]):([0-5][0-9])\.([0-9]{3}))");
  if (!hasCueArrow(line))
    return std::nullopt;
  const std::u32string codes = decodeUtf8(line);
  const auto match = (format == SubtitleFormat::Srt ? srt : webVtt).matchAt(codes);
  if (!match)
    return std::nullopt;
  const auto number = [&](std::size_t group) {
    std::int64_t value = 0;
    for (const char32_t digit : (*match)[group])
      value = value * 10 + (digit - '0');
    return value;
  };
  const auto time = [&](std::size_t hours) {
    return ((number(hours) * 60 + number(hours + 1)) * 60 + number(hours + 2)) * 1000 +
           number(hours + 3);
  };
  return Cue{.start = time(1), .stop = time(5)};
}

std::optional<std::uint64_t> parseCueNumber(std::string_view line) {
  // Files that were joined have a byte-order mark before the first number of each.
  line = stripEnds(line.substr(line.starts_with("\ufeff") ? 3 : 0));
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number);
  return error == std::errc() && end == line.data() + line.size() ? std::optional(number)
                                                                  : std::nullopt;
}

std::vector<Cue> findSrtCues(std::span<const std::string_view> lines) {
  const auto timesAt = [&](std::size_t i) {
    return i < lines.size() ? parseCueTimes(lines[i], SubtitleFormat::Srt) : std::nullopt;
  };
  const auto lackTimes = [&](std::size_t i) {
    return MalformedDocument("line {}: expected a cue's times, as in 00:00:01,000 --> 00:00:02,500",
                             std::min(i + 1, lines.size()));
  };
  std::vector<Cue> cues;
  std::uint64_t lastNumber = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto number = parseCueNumber(lines[i]);
    const bool beginsBlock = i == 0 || isBlank(lines[i - 1]);
    if (std::optional<Cue> cue = timesAt(i)) {
      cues.push_back(std::move(*cue));
    } else if (number && timesAt(i + 1)) {
      lastNumber = *number;
    } else if (number && beginsBlock && (cues.empty() || *number == lastNumber + 1)) {
      throw lackTimes(i + 1);
    } else if (hasCueArrow(lines[i]) &&
               (beginsBlock || isDigit(static_cast<unsigned char>(lines[i][0])))) {
      throw lackTimes(i);
    } else if (!cues.empty()) {
      // Players show text after a blank line as part of the cue before it.
      cues.back().lines.push_back(lines[i]);
    } else if (!isBlank(lines[i])) {
      throw MalformedDocument("line {}: expected the number of the first cue", i + 1);
    }
  }
  return cues;
}

bool beginsWithKeyword(std::string_view line, std::string_view keyword) {
  return line.substr(0, line.find_first_of(" \t")) == keyword;
}

std::vector<Cue> findWebVttCues(std::span<const std::string_view> lines) {
  if (!beginsWithKeyword(lines.front(), "WEBVTT"))
    throw MalformedDocument("line 1: a WebVTT file must begin with WEBVTT");
  const auto hasArrowAt = [&](std::size_t i) { return i < lines.size() && hasCueArrow(lines[i]); };
  // A line of spaces does not end a block, except that it may stand before a cue's identifier.
  const auto blockEnd = [&](std::size_t i) {
    while (i < lines.size() && !lines[i].empty() && !hasArrowAt(i) &&
           !(isBlank(lines[i - 1]) && hasArrowAt(i + 1)))
      ++i;
    return i;
  };
  std::vector<Cue> cues;
  for (std::size_t i = blockEnd(1); i < lines.size();) {
    if (hasArrowAt(i)) {
      std::optional<Cue> cue = parseCueTimes(lines[i], SubtitleFormat::WebVtt);
      if (!cue)
        throw MalformedDocument("line {}: expected a cue's times, as in 00:00:01.000 --> "
                                "00:00:02.500; no other line may have '-->'",
                                i + 1);
      const std::size_t end = blockEnd(++i);
      cue->lines.assign(lines.begin() + i, lines.begin() + end);
      cues.push_back(std::move(*cue));
      i = end;
    } else if (isBlank(lines[i]) || hasArrowAt(i + 1)) {
      ++i;
    } else if (beginsWithKeyword(lines[i], "NOTE") || beginsWithKeyword(lines[i], "STYLE") ||
               beginsWithKeyword(lines[i], "REGION") || lines[i].starts_with("Region:")) {
      i = blockEnd(i + 1);
    } else {
      throw MalformedDocument("line {}: this text belongs to no cue: it has no times before it, or "
                              "a blank line has ended its cue",
                              i + 1);
    }
  }
  return cues;
}

/// The name of the tag that `text` begins with, in lower case.
std::string cueTagName(std::string_view text) {
  text.remove_prefix(text.starts_with("</") ? 2 : 1);
  return lowerAscii(text.substr(0, text.find_first_of(" \t.<>/")));
}

/// In SRT, any other "<" is text.
bool beginsSrtTag(std::string_view text) {
  static const std::set<std::string_view> names = {"b", "br",   "c",      "em", "font", "i",
                                                   "s", "span", "strong", "u",  "v"};
  return text.starts_with('<') && names.contains(cueTagName(text));
}

/// The tag or mark that `text` begins with.
std::optional<CueToken> readCueMarkup(std::string_view text, SubtitleFormat format) {
  using enum CueToken::Kind;
  const bool isOverride = text.starts_with("{\\");
  if (!isOverride && !(format == SubtitleFormat::Srt ? beginsSrtTag(text) : text.starts_with('<')))
    return std::nullopt;
  std::size_t last = text.find_first_of(isOverride ? "{}" : "<>", 1);
  if (last == std::string_view::npos || text[last] == text[0])
    return std::nullopt;
  std::string name = isOverride ? "" : cueTagName(text);
  if (name == "rt" && !text.starts_with("</")) {
    const std::size_t next = std::min(text.find('<', last), text.size());
    return CueToken{Mark, text.substr(0, next + (text.substr(next).starts_with("</rt>") ? 5 : 0))};
  }
  if (isOverride || isDigit(text[1]))
    return CueToken{Mark, text.substr(0, last + 1)};
  if (name.empty())
    return std::nullopt;
  return CueToken{text.starts_with("</") ? EndTag : StartTag, text.substr(0, last + 1),
                  std::move(name)};
}

std::size_t speakerSignLength(std::string_view text) {
  for (const std::string_view sign : {"--", "-", "–", "—", "‐", ">>", "&gt;&gt;"})
    // A dash right before a digit is a minus sign.
    if (text.starts_with(sign) &&
        (text == sign || !isDigit(static_cast<unsigned char>(text[sign.size()]))))
      return sign.size();
  return 0;
}

constexpr std::pair<std::string_view, std::string_view> cueReferences[] = {
    {"&amp;", "&"},       {"&lt;", "<"},       {"&gt;", ">"},
    {"&nbsp;", "\u00a0"}, {"&lrm;", "\u200e"}, {"&rlm;", "\u200f"}};

/// The character reference that `text` begins with, or an empty string.
std::string_view cueReferenceAt(std::string_view text) {
  if (!text.starts_with('&'))
    return {};
  const auto end = std::find_if(text.begin() + 1, text.end(), [](unsigned char c) {
    return c != '#' && (c >= 0x80 || !isAlphanumeric(c));
  });
  return end != text.end() && *end == ';' ? std::string_view(text.begin(), end + 1) : "";
}

std::optional<std::string> decodeCueReference(std::string_view reference) {
  for (const auto &[name, character] : cueReferences)
    if (reference == name)
      return std::string(character);
  if (!reference.starts_with("&#"))
    return std::nullopt;
  const bool isHexadecimal = reference[2] == 'x' || reference[2] == 'X';
  std::uint32_t code = 0;
  const char *last = &reference.back();
  if (std::from_chars(reference.data() + (isHexadecimal ? 3 : 2), last, code,
                      isHexadecimal ? 16 : 10)
              .ptr != last ||
      code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    return std::nullopt;
  return encodeUtf8(std::u32string(1, code < ' ' ? ' ' : code));
}

/// SRT has no escapes, so a sign that would begin syntax gives way to one that looks like it.
std::string encodeSrtText(std::string_view text) {
  std::string spelling;
  for (; !text.empty(); text.remove_prefix(1)) {
    // The dash of a speaker may stand right before the text.
    const bool endsArrow =
        text[0] == '>' && (spelling.ends_with("--") || spelling == "-" || spelling.empty());
    spelling += beginsSrtTag(text)        ? "‹"
                : endsArrow               ? "›"
                : text.starts_with("{\\") ? "｛"
                                          : text.substr(0, 1);
  }
  return spelling;
}

} // namespace

std::vector<Cue> findCues(std::string_view text, SubtitleFormat format) {
  const std::vector<std::string_view> lines = viewLines(text);
  return format == SubtitleFormat::Srt ? findSrtCues(lines) : findWebVttCues(lines);
}

std::vector<CueToken> tokenizeCueLine(std::string_view line, SubtitleFormat format) {
  using enum CueToken::Kind;
  std::vector<CueToken> tokens;
  for (bool hasWords = false; !line.empty(); line.remove_prefix(tokens.back().spelling.size())) {
    if (std::optional<CueToken> markup = readCueMarkup(line, format)) {
      tokens.push_back(std::move(*markup));
    } else if (line[0] == ' ' || line[0] == '\t') {
      tokens.push_back({Space, line.substr(0, line.find_first_not_of(" \t"))});
    } else if (const std::size_t length = hasWords ? 0 : speakerSignLength(line)) {
      tokens.push_back({SpeakerSign, line.substr(0, length)});
    } else {
      std::size_t end = line.find_first_of("<{", 1);
      while (end != std::string_view::npos && !readCueMarkup(line.substr(end), format))
        end = line.find_first_of("<{", end + 1);
      tokens.push_back({Words, stripEnds(line.substr(0, end))});
      hasWords = true;
    }
  }
  return tokens;
}

std::string CueEscapes::decode(std::string_view spelling) {
  if (format == SubtitleFormat::Srt)
    return std::string(spelling);
  std::string text;
  while (!spelling.empty()) {
    const std::string_view reference = cueReferenceAt(spelling);
    const std::string_view next = reference.empty() ? spelling.substr(0, 1) : reference;
    const std::optional<std::string> character =
        reference.empty() ? std::nullopt : decodeCueReference(reference);
    if (!reference.empty() && !character)
      keptReferences.emplace(reference);
    text += character ? *character : next;
    spelling.remove_prefix(next.size());
  }
  return text;
}

std::string CueEscapes::encode(std::string_view text) const {
  if (format == SubtitleFormat::Srt)
    return encodeSrtText(text);
  std::string spelling;
  while (!text.empty()) {
    std::string_view taken = text.substr(0, 1),
                     written = text.starts_with("{\\") ? "&#123;" : taken;
    for (const auto &[name, character] : cueReferences)
      if (text.starts_with(character))
        std::tie(taken, written) = std::pair(character, name);
    if (const std::string_view reference = cueReferenceAt(text); keptReferences.contains(reference))
      taken = written = reference;
    spelling += written;
    text.remove_prefix(taken.size());
  }
  return spelling;
}

} // namespace heddle::runtime
