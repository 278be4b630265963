// SRT and WebVTT. A sentence that runs over several lines or cues is one unit, whose breaks share
// out its translation among them again.

#include "runtime/documents/Readers.h"
#include "runtime/documents/plain/CueBreaks.h"
#include "runtime/documents/plain/Turns.h"
#include "runtime/documents/plain/Wrapping.h"

#include <map>

namespace heddle::runtime {
namespace {

struct SubtitleUnit {
  Phrase source;
  /// Where it is in each of its cues. The texts are empty.
  std::vector<Edit> places;
};

struct SubtitleWriter {
  WrittenDocument operator()(std::span<const std::optional<Translation>> translations) const {
    WrittenDocument written;
    std::vector<Edit> edits;
    for (std::size_t i = 0; i < units.size(); ++i) {
      const auto &[source, places] = units[i];
      if (!translations[i] || translations[i]->target == source)
        continue;
      const Phrase target = settleBreaks(source, translations[i]->target);
      if (target.empty()) {
        written.warnings.push_back({lines.lineAt(places.front().begin),
                                    "the cue is left untranslated: its translation is empty"});
        continue;
      }
      // If there are fewer words than cues, the last word stays on the screen.
      const std::vector<std::string> cues = spellCues(source, target);
      for (std::size_t cue = 0; cue < places.size(); ++cue)
        edits.push_back({places[cue].begin, places[cue].end, cues[std::min(cue, cues.size() - 1)]});
    }
    written.bytes = applyEdits(text, std::move(edits));
    return written;
  }

  /// The text of each cue. A pair that is open at the end of one is closed, and opened in the next.
  [[nodiscard]] std::vector<std::string> spellCues(const Phrase &source,
                                                   const Phrase &target) const {
    std::map<std::size_t, std::string_view> closings;
    std::vector<std::string_view> marks;
    for (const Piece &piece : source) {
      if (piece.kind == Piece::Kind::Closing)
        closings[piece.id] = piece.text;
      else if (piece.kind == Piece::Kind::Anchor)
        marks.push_back(piece.text);
    }

    std::vector<std::string> cues(1);
    std::vector<const Piece *> open;
    auto mark = marks.begin();
    for (std::size_t i = 0; i < target.size(); ++i) {
      const Piece &piece = target[i];
      if (piece.kind == Piece::Kind::Text) {
        cues.back() += escapes.encode(withoutSpaceAtBreaks(target, i));
      } else if (piece.kind == Piece::Kind::Anchor) {
        // Timestamps must rise, so the marks keep their order wherever the words go.
        cues.back() += *mark++;
      } else if (piece.kind == Piece::Kind::Opening) {
        cues.back() += open.emplace_back(&piece)->text;
      } else if (piece.kind == Piece::Kind::Closing) {
        cues.back() += piece.text;
        open.pop_back();
      } else if (piece.id == lineBreakId) {
        cues.back() += lines.ending();
      } else {
        for (std::size_t depth = open.size(); depth > 0; --depth)
          cues.back() += closings[open[depth - 1]->id];
        cues.emplace_back();
        for (const Piece *opening : open)
          cues.back() += opening->text;
      }
    }
    return cues;
  }

  static std::string_view withoutSpaceAtBreaks(const Phrase &phrase, std::size_t index) {
    const auto isEdge = [&](std::size_t i) {
      return i >= phrase.size() || phrase[i].kind == Piece::Kind::Break;
    };
    std::string_view words = phrase[index].text;
    if (isEdge(index - 1))
      words.remove_prefix(std::min(words.find_first_not_of(' '), words.size()));
    return isEdge(index + 1) ? words.substr(0, words.find_last_not_of(' ') + 1) : words;
  }

  std::string text;
  LineIndex lines;
  CueEscapes escapes;
  std::vector<SubtitleUnit> units;
};

Document readSubtitles(std::string text, SubtitleFormat format) {
  LineIndex lines(text);
  CueEscapes escapes(format);
  std::vector<SubtitleUnit> units;
  for (Turn &turn : findTurns(text, lines, format, escapes)) {
    if (turn.continues)
      units.back().source.push_back({.kind = Piece::Kind::Break, .text = "\n", .id = cueBreakId});
    else
      units.emplace_back();
    std::ranges::move(turn.phrase, std::back_inserter(units.back().source));
    units.back().places.push_back({.begin = turn.begin, .end = turn.end, .text = {}});
  }
  Document document;
  for (const SubtitleUnit &unit : units)
    document.units.push_back(
        {.source = unit.source, .line = lines.lineAt(unit.places.front().begin)});
  document.write =
      SubtitleWriter{std::move(text), std::move(lines), std::move(escapes), std::move(units)};
  return document;
}

} // namespace

Document readSrt(std::string text, const DocumentLanguages & /*languages*/) {
  return readSubtitles(std::move(text), SubtitleFormat::Srt);
}

Document readWebVtt(std::string text, const DocumentLanguages & /*languages*/) {
  return readSubtitles(std::move(text), SubtitleFormat::WebVtt);
}

} // namespace heddle::runtime
