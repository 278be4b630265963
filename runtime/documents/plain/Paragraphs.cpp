// Plain text that is wrapped by hand or by an editor. The lines of a paragraph are joined into one
// unit, and its translation is wrapped again.

#include "runtime/documents/Edits.h"
#include "runtime/documents/Readers.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <limits>

namespace heddle::runtime {
namespace {

/// A shorter line is taken to end where its writer wanted it to.
constexpr std::size_t narrowestWrap = 30;
/// A longer margin is not repeated in new lines.
constexpr std::size_t maxMarginBytes = 100;
constexpr std::size_t unwrapped = std::numeric_limits<std::size_t>::max();

/// The length of the bullet or label that `text` begins with, and of the spaces after it.
std::size_t plainBulletLength(Text text) {
  static const Regex bullet(
      UR"((?:[-*+•‣◦·–—]|\#{1,6}|\[[0-9]{1,3}\]|[0-9]{1,3}(?:\.[0-9]{1,3}){0,5}[.)])"
      UR"(|\(?(?:[0-9]{1,3}|[a-zA-Z]|[ivx]{1,4})\)|[a-z]\.)[ \t]++)");
  return bullet.lengthAt(text);
}

/// Whether `text` is one sign over and over, as under a heading.
bool isPlainRule(Text text) {
  return text.size() >= 2 && isOneOf(text[0], U"=-~^*#+_") &&
         text.find_first_not_of(text[0]) == Text::npos;
}

struct PlainLine {
  explicit PlainLine(std::string_view line) {
    margin = line.substr(0, line.find_first_not_of(" \t\f>"));
    const std::string_view rest = stripEnds(line.substr(margin.size()));
    words = decodeUtf8(rest);
    const std::size_t bulletLength = plainBulletLength(words);
    bullet = rest.substr(0, encodeUtf8(Text(words).substr(0, bulletLength)).size());
    content = rest.substr(bullet.size());
    words.erase(0, bulletLength);
    width = columnsOfText(decodeUtf8(line.substr(0, margin.size() + rest.size())));
  }

  [[nodiscard]] bool hasWords() const { return std::ranges::any_of(words, isAlphanumeric); }
  [[nodiscard]] bool isRule() const { return bullet.empty() && isPlainRule(words); }
  [[nodiscard]] auto quoteDepth() const { return std::ranges::count(margin, '>'); }

  /// The margin that puts a line's text under that of this one.
  [[nodiscard]] std::string hangingMargin() const {
    std::string hanging(margin);
    std::erase(hanging, '\f');
    for (const char32_t c : decodeUtf8(bullet))
      hanging += c == '\t' ? '\t' : ' ';
    return hanging;
  }

  /// Indentation and quote prefixes, then any bullet, and then the rest.
  std::string_view margin, bullet, content;
  std::u32string words;
  std::size_t width;
};

/// Whether the layout allows that `next` goes on with `line`.
bool mayFollow(const PlainLine &line, const PlainLine &next) {
  return line.hasWords() && next.hasWords() && next.bullet.empty() && line.width >= narrowestWrap &&
         !line.bullet.starts_with('#') && line.quoteDepth() == next.quoteDepth() &&
         next.margin.size() <= maxMarginBytes && !hasColumnGap(next.words) &&
         !areCommands(line.words, next.words);
}

/// The width that the file is wrapped to, judged by the lines that end within a sentence. The
/// widest twentieth of those are left out, as they may hold an address that could not be broken.
std::size_t findWrapWidth(std::span<const PlainLine> lines) {
  std::vector<std::size_t> widths;
  for (std::size_t i = 1; i < lines.size(); ++i)
    if (mayFollow(lines[i - 1], lines[i]) && continuesSentence(lines[i - 1].words, lines[i].words))
      widths.push_back(lines[i - 1].width);
  if (widths.empty())
    return unwrapped;
  const auto widest = widths.end() - 1 - std::ssize(widths) / 20;
  std::ranges::nth_element(widths, widest);
  return *widest;
}

/// People and some editors end a line a little before they must.
bool nearlyFills(std::size_t columns, std::size_t width) { return columns > width - width / 7; }

bool isWrappedAfter(const PlainLine &line, const PlainLine &next, std::size_t fileWidth) {
  if (!mayFollow(line, next))
    return false;
  constexpr std::size_t usualWidth = 72;
  const std::size_t needed = line.width + 1 + columnsOfFirstWord(next.words),
                    width = std::min(fileWidth, usualWidth);
  // Short lines with margins of their own are centred.
  if (next.margin != line.hangingMargin() && columnsOfText(line.words) < narrowestWrap)
    return false;
  if (continuesSentence(line.words, next.words))
    return needed > width * 3 / 5;
  if (hasColumnGap(line.words))
    return false;
  if (endsWithStop(line.words))
    return needed > fileWidth && line.width <= fileWidth + fileWidth / 7;
  return nearlyFills(needed, width);
}

/// Where a unit is, and how its translation is laid out.
struct PlainParagraph {
  std::size_t begin, end;
  std::string source;
  /// The column at which its text begins, and what begins its other lines.
  std::size_t column;
  std::string margin;
  std::size_t width;
  /// The rules under and over a heading that are as long as it.
  std::vector<Edit> rules = {};
};

/// Whether a line that began with `text` would read as a list item, a quotation or a rule.
bool looksLikeLayout(Text text) {
  return text.starts_with('>') || plainBulletLength(text) > 0 ||
         isPlainRule(text.substr(0, text.find(' ')));
}

std::string wrapParagraph(Text text, const PlainParagraph &paragraph, std::string_view lineEnding) {
  const std::size_t indent = columnsOfText(decodeUtf8(paragraph.margin));
  std::string wrapped;
  std::size_t column = paragraph.column;
  for (std::size_t done = 0; done < text.size();) {
    const std::size_t begin = text.find_first_not_of(' ', done);
    std::size_t end = begin + 1;
    while (end < text.size() && text[end] != ' ' && !mayBreakBetween(text[end - 1], text[end]))
      ++end;
    // A word that must not begin a line goes along with the one before it.
    for (std::size_t next; (next = text.find_first_not_of(' ', end)) != Text::npos && next > end &&
                           looksLikeLayout(text.substr(next));)
      end = std::min(text.find(' ', next), text.size());
    if (done > 0 && column + columnsOfText(text.substr(done, end - done)) > paragraph.width) {
      wrapped.append(lineEnding).append(paragraph.margin);
      column = indent;
      done = begin;
    }
    wrapped += encodeUtf8(text.substr(done, end - done));
    column += columnsOfText(text.substr(done, end - done));
    done = end;
  }
  return wrapped;
}

struct ParagraphWriter {
  WrittenDocument operator()(std::span<const std::optional<Translation>> translations) const {
    std::vector<Edit> edits;
    for (std::size_t i = 0; i < paragraphs.size(); ++i) {
      const PlainParagraph &paragraph = paragraphs[i];
      const std::string given = translations[i] ? spell(translations[i]->target) : "";
      if (isBlank(given) || given == paragraph.source)
        continue;
      std::u32string words = decodeUtf8(given);
      std::ranges::replace_if(
          words, [](char32_t c) { return isOneOf(c, U"\n\r\v\f\x85\u2028\u2029"); }, ' ');
      words.erase(words.find_last_not_of(' ') + 1).erase(0, words.find_first_not_of(' '));
      edits.push_back(
          {paragraph.begin, paragraph.end, wrapParagraph(words, paragraph, lineEnding)});
      for (const Edit &rule : paragraph.rules) {
        // A rule of one sign would be a bullet.
        const std::size_t length = std::max<std::size_t>(columnsOfText(words), 2);
        edits.push_back({rule.begin, rule.end, std::string(length, rule.text.front())});
      }
    }
    return {.bytes = applyEdits(text, std::move(edits))};
  }

  std::string text, lineEnding;
  std::vector<PlainParagraph> paragraphs;
};

class ParagraphFinder {
public:
  explicit ParagraphFinder(std::string_view text) : text(text) {
    for (const std::string_view line : viewLines(text))
      lines.emplace_back(line);
    fileWidth = findWrapWidth(lines);
  }

  std::vector<PlainParagraph> find(std::vector<TextUnit> &units) const {
    std::vector<PlainParagraph> paragraphs;
    for (std::size_t first = 0, last = 0; first < lines.size(); first = last + 1) {
      last = lastLineFrom(first);
      Phrase source{Piece::ofText(join(first, last))};
      if (!hasLetters(source))
        continue;
      paragraphs.push_back(layOut(first, last));
      paragraphs.back().source = source.front().text;
      units.push_back({.source = std::move(source), .line = static_cast<std::int64_t>(first) + 1});
    }
    return paragraphs;
  }

private:
  [[nodiscard]] std::size_t placeOf(std::string_view part) const {
    return part.data() - text.data();
  }

  /// Whether the line `rule` is one that is as long as the line `heading`.
  [[nodiscard]] bool fitsAsRule(std::size_t rule, std::size_t heading) const {
    return rule < lines.size() && lines[rule].isRule() &&
           lines[rule].words.size() == columnsOfText(lines[heading].words);
  }

  [[nodiscard]] std::size_t lastLineFrom(std::size_t first) const {
    std::size_t last = first;
    // Only a paragraph's first line may have a margin of its own.
    while (last + 1 < lines.size() && isWrappedAfter(lines[last], lines[last + 1], fileWidth) &&
           (last == first || lines[last].margin == lines[last + 1].margin) &&
           !fitsAsRule(last + 2, last + 1))
      ++last;
    return last;
  }

  [[nodiscard]] std::string join(std::size_t first, std::size_t last) const {
    std::string joined(lines[first].content);
    for (std::size_t i = first + 1; i <= last; ++i)
      joined.append(mayBreakBetween(lines[i - 1].words.back(), lines[i].words.front()) ? "" : " ")
          .append(lines[i].content);
    return joined;
  }

  [[nodiscard]] PlainParagraph layOut(std::size_t first, std::size_t last) const {
    const PlainLine &head = lines[first], &tail = lines[last];
    PlainParagraph paragraph{.begin = placeOf(head.content),
                             .end = placeOf(tail.content) + tail.content.size(),
                             .source = {},
                             .column = columnsOfText(decodeUtf8(head.hangingMargin())),
                             .margin = last > first ? tail.hangingMargin() : head.hangingMargin(),
                             .width = 0};
    for (std::size_t i = first; i <= last; ++i)
      paragraph.width = std::max(paragraph.width, lines[i].width);
    if (last > first) {
      if (fileWidth != unwrapped && nearlyFills(paragraph.width, fileWidth))
        paragraph.width = std::max(paragraph.width, fileWidth);
      return paragraph;
    }

    // A line among other lines, as in an address, stays one line. So do headings and rows.
    const auto isApart = [&](std::size_t i) {
      return i >= lines.size() || lines[i].words.empty() || !lines[i].bullet.empty();
    };
    const bool mayWrap = (!head.bullet.empty() || isApart(first - 1)) && isApart(last + 1) &&
                         !head.bullet.starts_with('#') && !hasColumnGap(head.words) &&
                         head.width <= fileWidth && paragraph.margin.size() <= maxMarginBytes;
    paragraph.width = mayWrap ? fileWidth : unwrapped;
    const auto addRule = [&](std::size_t i) {
      const std::string_view rule = lines[i].content;
      paragraph.rules.push_back({placeOf(rule), placeOf(rule) + rule.size(), std::string(rule)});
    };
    if (fitsAsRule(first + 1, first)) {
      addRule(first + 1);
      // A rule right under other words is theirs.
      if (fitsAsRule(first - 1, first) && (first < 2 || !lines[first - 2].hasWords()))
        addRule(first - 1);
    }
    return paragraph;
  }

  std::string_view text;
  std::vector<PlainLine> lines;
  std::size_t fileWidth;
};

} // namespace

Document readParagraphs(std::string text, const DocumentLanguages & /*languages*/) {
  Document document;
  std::vector<PlainParagraph> paragraphs = ParagraphFinder(text).find(document.units);
  std::string lineEnding(LineIndex(text).ending());
  document.write = ParagraphWriter{std::move(text), std::move(lineEnding), std::move(paragraphs)};
  return document;
}

} // namespace heddle::runtime
