#include "runtime/text/MarkPlacement.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <cmath>
#include <tuple>

namespace heddle::runtime {
namespace {

/// Where an anchor goes: on the same side of the word that translates the one it touched.
std::size_t placeAnchor(const PlacedMark &anchor, const WordLinks &links) {
  const auto &[mark, index] = anchor;
  if (index == 0 || links.targetWords.empty())
    return 0;
  const auto word = mark->leansLeft
                        ? std::ranges::lower_bound(links.sourceWords, index, {}, &Range::end)
                        : std::ranges::upper_bound(links.sourceWords, index, {}, &Range::end);
  if (index == links.source.size() || word == links.sourceWords.end())
    return links.target.size();
  const std::size_t column = word - links.sourceWords.begin();
  std::size_t best = 0;
  for (std::size_t row = 1; row < links.targetWords.size(); ++row)
    if (links.share(row, {column, column + 1}) > links.share(best, {column, column + 1}))
      best = row;
  const Range target = links.targetWords[best];
  if (index <= word->begin)
    return target.begin;
  // As in the formula H<sub>2</sub>O.
  return target.in(links.target) == word->in(links.source) ? target.begin + (index - word->begin)
                                                           : target.end;
}

/// Gives the `breaks` of `source` their places in `translation`. Each takes a space near its own
/// share of the text, and would rather follow punctuation.
void placeBreaks(std::span<PlacedMark> breaks, Text source, Text translation) {
  constexpr double worthOfPunctuation = 0.12;
  std::vector<std::size_t> places;
  for (std::size_t i = 1; i < translation.size(); ++i)
    if (translation[i] == U' ' ||
        (isUnspaced(translation[i]) && translation[i - 1] != U' ' && !isAtom(translation[i - 1])))
      places.push_back(i);

  std::span<const std::size_t> free = places;
  for (std::size_t i = 0; i < breaks.size(); ++i) {
    const double share = static_cast<double>(breaks[i].index) / static_cast<double>(source.size());
    const auto cost = [&](std::size_t place) {
      const double bonus = isOneOf(translation[place - 1], U",;:.!?…–—，、。；：")
                               ? worthOfPunctuation / std::sqrt(static_cast<double>(breaks.size()))
                               : 0;
      return std::abs((static_cast<double>(place) / static_cast<double>(translation.size())) -
                      share) -
             bonus;
    };
    if (free.empty()) {
      breaks[i].index = translation.size();
      continue;
    }
    // It leaves a place for each of the breaks after it.
    const std::size_t later = breaks.size() - i - 1;
    const auto open = free.first(free.size() - std::min(later, free.size() - 1));
    const auto best = std::ranges::min_element(open, {}, cost);
    breaks[i].index = *best;
    free = free.subspan(best - open.begin() + 1);
  }
}

/// The letter of `translation` that best takes the accelerator of `key`: the same one if it is
/// there, and rather one that begins a word. Nothing if no letter could be typed.
std::optional<std::size_t> placeAccelerator(char32_t key, Text translation) {
  const auto merit = [&](std::size_t i) {
    return std::tuple(toLower(translation[i]) == toLower(key), translation[i] < 0x80,
                      !isLetter(at(translation, i - 1)));
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < translation.size(); ++i)
    if ((isUpper(translation[i]) || isLower(translation[i]) ||
         (isLetter(translation[i]) && translation[i] < 0x1100 && !isUnspaced(translation[i]))) &&
        (!best || merit(i) > merit(*best)))
      best = i;
  return best;
}

/// `text` with `marks`, which are in order. `spell` gives the UTF-8 of a stretch between them.
template <class Spell>
std::string weave(Text text, std::span<const PlacedMark> marks, const Spell &spell) {
  std::string woven;
  std::size_t done = 0;
  for (const auto &[mark, index] : marks) {
    if (index > done)
      woven += spell(text.substr(done, index - done));
    done = std::max(done, index);
    woven += mark->spelling;
    done += mark->kind == SpanKind::Break && isSpace(at(text, done)) ? 1 : 0;
  }
  return woven + spell(text.substr(done));
}

/// Merges the marks that are single points into the `ends` of pairs. Where they meet, a point comes
/// after pairs that close and before pairs that open, but an accelerator stays with its letter.
std::vector<PlacedMark> mergeMarks(std::span<const PlacedMark> ends,
                                   std::vector<PlacedMark> points) {
  std::ranges::sort(points, {}, [](const PlacedMark &point) {
    return std::tuple(point.index, point.mark->kind, point.mark);
  });
  std::vector<PlacedMark> merged;
  for (const PlacedMark &point : points) {
    const auto isBefore = [&](const PlacedMark &end) {
      return end.index < point.index ||
             (end.index == point.index &&
              (end.mark->kind == SpanKind::Closing || point.mark->kind == SpanKind::Accelerator));
    };
    for (; !ends.empty() && isBefore(ends.front()); ends = ends.subspan(1))
      merged.push_back(ends.front());
    merged.push_back(point);
  }
  merged.insert(merged.end(), ends.begin(), ends.end());
  return merged;
}

} // namespace

PartMarks::PartMarks(const MarkedLine &marked, const ProtectedText &line, Text part)
    : line(line), part(part) {
  if (marked.marks.empty())
    return;
  const std::size_t begin = beginOf(part, line.text()), end = endOf(part, line.text());
  for (const Mark &mark : marked.marksOf(line.offsetOf(begin), line.offsetOf(end)))
    marks.push_back({.mark = &mark, .index = std::min(line.indexAt(mark.offset), end) - begin});
}

bool PartMarks::needsLinks() const {
  const std::size_t first = skip(part, 0, isPunctuation),
                    end = skipBack(part, part.size(), isPunctuation);
  return std::ranges::any_of(marks, [&](const PlacedMark &each) {
    return each.mark->kind != SpanKind::Break && each.mark->kind != SpanKind::Accelerator &&
           each.index > first && each.index < end;
  });
}

std::string PartMarks::copy() const {
  return weave(part, marks, [&](Text stretch) { return line.copy(stretch); });
}

PartMarks::Placement PartMarks::place(Text given, const AttentionMap *attention) const {
  std::u32string translation(given);
  std::vector<PlacedMark> points, breaks;
  for (const auto &[mark, index] : marks) {
    if (mark->kind == SpanKind::Break)
      breaks.push_back({.mark = mark, .index = index});
    if (mark->kind != SpanKind::Accelerator)
      continue;
    const char32_t key = at(part, index);
    std::optional<std::size_t> letter = placeAccelerator(key, translation);
    if (!letter) {
      // Chinese, Japanese and Korean add the source's key in brackets.
      letter = skipBack(translation, translation.size(), isPunctuation) + 1;
      translation.insert(*letter - 1, {U'(', isLetter(key) ? toUpper(key) : U'A', U')'});
    }
    points.push_back({.mark = mark, .index = *letter});
  }
  placeBreaks(breaks, part, translation);
  points.insert(points.end(), breaks.begin(), breaks.end());

  const WordLinks links(part, translation, attention);
  for (const PlacedMark &each : marks)
    if (each.mark->kind == SpanKind::Anchor)
      points.push_back({.mark = each.mark, .index = placeAnchor(each, links)});
  const auto [ends, lostWords] = placePairs(marks, links);
  return {.text = weave(translation, mergeMarks(ends, std::move(points)),
                        [&](Text stretch) { return line.expand(stretch); }),
          .lostWords = lostWords};
}

} // namespace heddle::runtime
