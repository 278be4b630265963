#include "runtime/session/PhraseSegment.h"

#include "runtime/support/Utf8.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <map>

namespace heddle::runtime {
namespace {

constexpr std::string_view pieceBegins = "\ufdd0", pieceEnds = "\ufdd1";

SpanKind spanKindOf(Piece::Kind kind) {
  constexpr SpanKind kinds[] = {SpanKind::Verbatim, SpanKind::Verbatim, SpanKind::Opening,
                                SpanKind::Closing,  SpanKind::Anchor,   SpanKind::Break};
  return kinds[static_cast<int>(kind)];
}

/// For each Opening among `pieces`, the index of its Closing.
std::vector<std::size_t> closingsOf(const Phrase &pieces) {
  std::vector<std::size_t> closings(pieces.size()), open;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].kind == Piece::Kind::Opening) {
      open.push_back(i);
    } else if (pieces[i].kind == Piece::Kind::Closing && !open.empty()) {
      closings[open.back()] = i;
      open.pop_back();
    }
  }
  return closings;
}

/// Builds a translation of some pieces, and checks that it has each once, well nested.
class PhraseBuilder {
public:
  explicit PhraseBuilder(const Phrase &pieces)
      : pieces(pieces), closings(closingsOf(pieces)), isUsed(pieces.size()) {}

  /// The Closing that must come before any other, if a pair is open.
  [[nodiscard]] std::optional<std::size_t> dueClosing() const {
    return due.empty() ? std::nullopt : std::optional(due.back());
  }

  void addText(std::string_view text) { appendText(phrase, text); }

  /// Returns whether that piece can come next.
  bool addPiece(std::size_t index) {
    if (index >= pieces.size() || isUsed[index])
      return false;
    isUsed[index] = true;
    const Piece &piece = pieces[index];
    if (piece.kind == Piece::Kind::Opening)
      due.push_back(closings[index]);
    if (piece.kind == Piece::Kind::Closing) {
      if (dueClosing() != index)
        return false;
      due.pop_back();
    }
    piece.kind == Piece::Kind::Text ? addText(piece.text) : phrase.push_back(piece);
    return true;
  }

  std::optional<Phrase> finish() && {
    return std::ranges::count(isUsed, false) == 0 ? std::optional(std::move(phrase)) : std::nullopt;
  }

private:
  const Phrase &pieces;
  std::vector<std::size_t> closings, due;
  std::vector<bool> isUsed;
  Phrase phrase;
};

} // namespace

PhraseSegment::PhraseSegment(const Phrase &phrase) {
  for (const Piece &piece : phrase) {
    if (piece.kind != Piece::Kind::Text) {
      add(piece, spanKindOf(piece.kind));
      continue;
    }
    // A file may have a marker of its own.
    for (const char32_t c : decodeUtf8(piece.text))
      isMarker(c) ? add(Piece::ofText(encodeUtf8({&c, 1})), SpanKind::Verbatim)
                  : appendUtf8(text, c);
  }
}

void PhraseSegment::add(Piece piece, SpanKind kind) {
  const std::size_t begin = text.size();
  text.append(pieceBegins).append(std::to_string(pieces.size())).append(pieceEnds);
  spans.push_back({.begin = begin, .end = text.size(), .kind = kind});
  pieces.push_back(std::move(piece));
}

std::string PhraseSegment::identity() const {
  std::string identity = text + '\0';
  for (const Span &span : spans)
    identity += static_cast<char>(span.kind);
  return identity;
}

std::optional<Phrase> PhraseSegment::read(std::string_view translation) const {
  PhraseBuilder builder(pieces);
  for (std::size_t begin = 0; (begin = translation.find(pieceBegins)) != std::string_view::npos;) {
    builder.addText(translation.substr(0, begin));
    translation.remove_prefix(begin + pieceBegins.size());
    std::size_t index = pieces.size();
    const char *first = std::to_address(translation.begin());
    translation.remove_prefix(
        std::from_chars(first, std::to_address(translation.end()), index).ptr - first);
    if (!translation.starts_with(pieceEnds) || !builder.addPiece(index))
      return std::nullopt;
    translation.remove_prefix(pieceEnds.size());
  }
  builder.addText(translation);
  return std::move(builder).finish();
}

std::optional<Phrase> findPieces(std::string_view target, const Phrase &source) {
  Phrase pieces;
  std::ranges::copy_if(source, std::back_inserter(pieces),
                       [](const Piece &piece) { return piece.kind != Piece::Kind::Text; });
  // The pieces that have each spelling, with a longer spelling before its beginnings.
  std::map<std::string_view, std::deque<std::size_t>, std::greater<>> unused;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].text.empty() || (pieces[i].kind == Piece::Kind::Break && isBlank(pieces[i].text)))
      return std::nullopt;
    if (pieces[i].kind != Piece::Kind::Closing)
      unused[pieces[i].text].push_back(i);
  }

  PhraseBuilder builder(pieces);
  while (!target.empty()) {
    std::optional<std::size_t> next = builder.dueClosing();
    if (next && !target.starts_with(pieces[*next].text))
      next.reset();
    for (auto entry = unused.lower_bound(target);
         !next && entry != unused.end() && entry->first.front() == target.front(); ++entry) {
      if (target.starts_with(entry->first) && !entry->second.empty()) {
        next = entry->second.front();
        entry->second.pop_front();
      }
    }
    if (next)
      builder.addPiece(*next);
    else
      builder.addText(target.substr(0, 1));
    target.remove_prefix(next ? pieces[*next].text.size() : 1);
  }
  return std::move(builder).finish();
}

} // namespace heddle::runtime
