#include "runtime/text/MarkedLine.h"

#include "runtime/support/Utf8.h"

namespace heddle::runtime {
namespace {

/// Makes one mark of each pair that has no words to go around. An empty pair is an anchor, and one
/// around spaces is a break. One around a number at the end of a word, as in "CO<sub>2</sub>" or a
/// footnote's, is an anchor with that number.
std::vector<Span> foldWordlessPairs(Text line, std::span<const Span> spans) {
  /// How much the text has had so far, outside marks.
  struct Tally {
    std::size_t all = 0, visible = 0, words = 0;
  };
  struct Open {
    std::size_t index;
    Tally before;
    bool followsWord;
  };
  std::vector<Span> folded;
  std::vector<Open> stack;
  Tally tally;
  char32_t last = 0;
  std::size_t done = 0;
  for (const Span &span : spans) {
    for (const char32_t c : line.substr(done, span.begin - done)) {
      ++tally.all;
      tally.visible += c == U' ' ? 0 : 1;
      tally.words += isLetter(c) ? 1 : 0;
      last = c;
    }
    done = span.end;
    if (span.kind == SpanKind::Opening) {
      stack.push_back(
          {.index = folded.size(), .before = tally, .followsWord = isSpacedAlphanumeric(last)});
    } else if (span.kind == SpanKind::Closing) {
      const auto [index, before, followsWord] = stack.back();
      stack.pop_back();
      const bool isBlank = tally.visible == before.visible;
      if (isBlank || (followsWord && tally.words == before.words)) {
        folded.resize(index + 1);
        folded.back().end = span.end;
        folded.back().kind = isBlank && tally.all > before.all ? SpanKind::Break : SpanKind::Anchor;
        continue;
      }
    } else if (span.kind != SpanKind::Anchor) {
      tally = {.all = tally.all + 1, .visible = tally.visible + 1, .words = tally.words + 1};
      last = 0;
    }
    folded.push_back(span);
  }
  return folded;
}

/// Whether two texts are apart though only markup comes between them, as the links of a menu are.
bool areApart(char32_t left, char32_t right) {
  return isUpper(right) && (isLower(left) || isOneOf(left, U".!?:"));
}

} // namespace

MarkedLine::MarkedLine(Text line, std::span<const Span> spans, bool canAlign) {
  std::size_t done = 0;
  const auto copyUpTo = [&](std::size_t end) {
    text += line.substr(done, end - done);
    done = end;
  };
  const std::vector<Span> folded = foldWordlessPairs(line, spans);
  for (auto span = folded.begin(); span != folded.end(); ++span) {
    copyUpTo(span->begin);
    const bool isPair = span->kind == SpanKind::Opening || span->kind == SpanKind::Closing;
    if (!isMarkKind(span->kind) || (isPair && !canAlign)) {
      const std::size_t begin = text.size();
      copyUpTo(span->end);
      atoms.push_back({begin, text.size(), isPair ? SpanKind::Markup : span->kind});
      continue;
    }
    takeOut(span->kind, line.substr(span->begin, span->end - span->begin));
    done = span->end;

    // A separator keeps them in different sentences, and a break with no spelling removes it again.
    const auto next = std::next(span);
    if (span->kind == SpanKind::Closing && next != folded.end() && next->begin == done &&
        next->kind == SpanKind::Opening &&
        areApart(at(text, text.size() - 1), at(line, next->end))) {
      takeOut(SpanKind::Break, U"");
      text.back() = U'\u2029';
    }
  }
  copyUpTo(line.size());
}

void MarkedLine::takeOut(SpanKind kind, Text spelling) {
  const std::size_t offset = text.size();
  const bool isFirstHere = marks.empty() || marks.back().offset < offset;
  const bool touchesWord = offset > 0 && !isSpace(text.back());
  const bool couldLean = kind == SpanKind::Closing || (kind == SpanKind::Anchor && touchesWord);
  marks.push_back({.kind = kind,
                   .offset = offset,
                   .spelling = encodeUtf8(spelling),
                   .leansLeft = couldLean && (isFirstHere || marks.back().leansLeft)});
  atoms.push_back({.begin = offset, .end = offset, .kind = SpanKind::None});
  if (kind == SpanKind::Break)
    text += U' ';
}

std::size_t MarkedLine::marksBefore(std::size_t offset) const {
  const auto isBefore = [&](const Mark &mark) {
    return mark.offset < offset || (mark.offset == offset && mark.leansLeft);
  };
  return std::ranges::partition_point(marks, isBefore) - marks.begin();
}

std::span<const Mark> MarkedLine::marksOf(std::size_t begin, std::size_t end) const {
  const std::size_t first = begin == 0 ? 0 : marksBefore(begin);
  return std::span(marks).subspan(first,
                                  (end == text.size() ? marks.size() : marksBefore(end)) - first);
}

} // namespace heddle::runtime
