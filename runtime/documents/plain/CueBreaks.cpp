#include "runtime/documents/plain/CueBreaks.h"

#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {
namespace {

bool isBreakPiece(const Piece &piece) { return piece.kind == Piece::Kind::Break; }

std::size_t visibleLength(const Piece &piece) {
  return piece.kind != Piece::Kind::Text
             ? 0
             : std::ranges::count_if(decodeUtf8(piece.text),
                                     [](char32_t c) { return !isSpace(c); });
}

/// How many visible characters each line has.
std::vector<std::size_t> lineLengths(const Phrase &phrase) {
  std::vector<std::size_t> lengths(1);
  for (const Piece &piece : phrase)
    if (isBreakPiece(piece))
      lengths.push_back(0);
    else
      lengths.back() += visibleLength(piece);
  return lengths;
}

Phrase withoutControls(const Phrase &phrase) {
  Phrase cleaned;
  for (const Piece &piece : phrase) {
    if (piece.kind != Piece::Kind::Text) {
      cleaned.push_back(piece);
      continue;
    }
    std::u32string text = decodeUtf8(piece.text);
    std::ranges::replace_if(
        text, [](char32_t c) { return c < ' ' || isOneOf(c, U"\x85\u2028\u2029"); }, ' ');
    appendText(cleaned, encodeUtf8(text));
  }
  return cleaned;
}

/// `phrase` with a Break at every place between two words. Each is spelled as the space that it
/// stands for, which is none between ideographs.
Phrase breakEverywhere(const Phrase &phrase) {
  Phrase broken;
  char32_t previous = 0;
  // Markup after a space goes with the next word.
  std::optional<Phrase> afterSpace;
  for (const Piece &piece : phrase) {
    if (piece.kind != Piece::Kind::Text && !isBreakPiece(piece)) {
      (afterSpace ? *afterSpace : broken).push_back(piece);
      continue;
    }
    for (const char32_t c : isBreakPiece(piece) ? U" " : decodeUtf8(piece.text)) {
      if (c == ' ' && previous && !afterSpace)
        afterSpace.emplace();
      if (c == ' ' || (isSpace(c) && (afterSpace || !previous)))
        continue;
      if (afterSpace || mayBreakBetween(previous, c))
        broken.push_back({.kind = Piece::Kind::Break, .text = afterSpace ? " " : ""});
      if (afterSpace)
        std::ranges::move(*afterSpace, std::back_inserter(broken));
      afterSpace.reset();
      appendText(broken, encodeUtf8(Text(&c, 1)));
      previous = c;
    }
  }
  if (afterSpace)
    std::ranges::move(*afterSpace, std::back_inserter(broken));
  return broken;
}

/// A Break, and the share of its phrase's characters that come before it.
struct SharedBreak {
  const Piece *piece;
  double share;
};

std::vector<SharedBreak> sharesOfBreaks(const Phrase &phrase) {
  std::vector<SharedBreak> breaks;
  double length = 0;
  for (const Piece &piece : phrase) {
    length += static_cast<double>(visibleLength(piece));
    if (isBreakPiece(piece))
      breaks.push_back({.piece = &piece, .share = length});
  }
  for (SharedBreak &each : breaks)
    each.share /= length;
  return breaks;
}

} // namespace

Phrase settleBreaks(const Phrase &source, const Phrase &target) {
  Phrase cleaned = withoutControls(target);
  const std::vector<std::size_t> lengths = lineLengths(cleaned);
  if (std::ranges::max(lengths) == 0)
    return {};
  if (std::ranges::min(lengths) > 0)
    return cleaned;

  const Phrase broken = breakEverywhere(cleaned);
  const std::vector<SharedBreak> gaps = sharesOfBreaks(broken);
  std::vector<SharedBreak> wanted = sharesOfBreaks(source);
  if (wanted.size() > gaps.size())
    std::erase_if(wanted, [](const SharedBreak &each) { return each.piece->id == lineBreakId; });
  wanted.resize(std::min(wanted.size(), gaps.size()));

  Phrase settled;
  std::size_t gap = 0, placed = 0;
  // A gap takes the next break if no later one is nearer to its share, or if no more can be spared.
  const auto takesBreak = [&] {
    return placed < wanted.size() &&
           (gaps.size() - gap == wanted.size() - placed ||
            gaps[gap].share + gaps[gap + 1].share >= 2 * wanted[placed].share);
  };
  for (const Piece &piece : broken) {
    if (isBreakPiece(piece) && takesBreak())
      settled.push_back(*wanted[placed++].piece);
    else if (isBreakPiece(piece) || piece.kind == Piece::Kind::Text)
      appendText(settled, piece.text);
    else
      settled.push_back(piece);
    gap += isBreakPiece(piece) ? 1 : 0;
  }
  return settled;
}

} // namespace heddle::runtime
