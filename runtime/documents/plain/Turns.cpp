#include "runtime/documents/plain/Turns.h"

#include "runtime/documents/plain/CueBreaks.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {
namespace {

/// Words may move among the cues of a sentence, so those must be few and close in time.
constexpr int maxCuesOfSentence = 4;
constexpr std::int64_t maxPauseMilliseconds = 1500, maxOverlapMilliseconds = 100;

/// Whether `words` begin with a label such as "DR. JONES:", a sound in brackets, or a song's note.
bool beginsOtherVoice(std::string_view words) {
  static const Regex opening(UR"(\[|[♪♫]|\([^()]*+\)$|(?:\p{Lu}[\w.'-]*+ ?){1,3}+:(?: |$))");
  return opening.lengthAt(decodeUtf8(words)) > 0;
}

bool endsOtherVoice(std::string_view words) {
  return words.ends_with(']') || words.ends_with("♪") || words.ends_with("♫") ||
         (words.starts_with('(') && words.ends_with(')'));
}

/// A turn, and what decides whether it goes on with the one before.
struct TurnInCue {
  Turn turn;
  const Cue *cue;
  /// Its WebVTT tag <v>, if it has one.
  std::string_view voice;
  /// Whether its cue has no words or speaker's sign before it, and whether it has none after it.
  bool opensCue, closesCue;
};

class TurnFinder {
public:
  TurnFinder(std::string_view text, const LineIndex &lines, SubtitleFormat format,
             CueEscapes &escapes)
      : text(text), lines(lines), format(format), escapes(escapes) {}

  void addCue(const Cue &given) {
    cue = &given;
    voice = {};
    isAtCueStart = true;
    for (const std::string_view line : cue->lines) {
      std::vector<CueToken> next = tokenizeCueLine(line, format);
      const auto first = std::ranges::find(next, Kind::Words, &CueToken::kind);
      const auto last =
          std::ranges::find(tokens.rbegin(), tokens.rend(), Kind::Words, &CueToken::kind);
      if (first == next.end() || last == tokens.rend() || beginsOtherVoice(first->spelling) ||
          endsOtherVoice(last->spelling))
        endSpeaker();
      else
        tokens.push_back({Kind::LineBreak, line.substr(0, 0)});
      for (CueToken &token : next)
        add(std::move(token));
    }
    endSpeaker();
  }

  std::vector<TurnInCue> turns;

private:
  using Kind = CueToken::Kind;
  static constexpr std::size_t unpaired = -1;

  [[nodiscard]] std::size_t placeOf(const CueToken &token) const {
    return token.spelling.data() - text.data();
  }

  void add(CueToken token) {
    if (token.kind == Kind::SpeakerSign) {
      endSpeaker();
      isAtCueStart = false;
    } else if (token.name == "v") {
      endSpeaker();
      voice = token.kind == Kind::StartTag ? token.spelling : "";
    } else {
      tokens.push_back(std::move(token));
    }
  }

  /// For each tag, the index of its other end.
  [[nodiscard]] std::vector<std::size_t> pairTags() const {
    std::vector<std::size_t> partners(tokens.size(), unpaired), open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].kind == Kind::StartTag && tokens[i].name != "br") {
        if (std::ssize(open) == maxDocumentDepth)
          throw MalformedDocument("line {}: tags are nested more than {} deep",
                                  lines.lineAt(placeOf(tokens[i])), maxDocumentDepth);
        open.push_back(i);
      } else if (tokens[i].kind == Kind::EndTag && !open.empty() &&
                 tokens[open.back()].name == tokens[i].name) {
        partners[partners[i] = open.back()] = i;
        open.pop_back();
      } else if (tokens[i].kind == Kind::StartTag || tokens[i].kind == Kind::EndTag) {
        // No pair may reach across a tag that has no partner.
        open.clear();
      }
    }
    return partners;
  }

  /// A tag without a partner must not move, so it ends a turn.
  void endSpeaker() {
    const std::vector<std::size_t> partners = pairTags();
    for (std::size_t begin = 0, i = 0; i <= tokens.size(); ++i) {
      if (i == tokens.size() || (!tokens[i].name.empty() && partners[i] == unpaired)) {
        addTurn(begin, i, partners);
        begin = i + 1;
      }
    }
    tokens.clear();
  }

  void addTurn(std::size_t begin, std::size_t end, std::span<const std::size_t> partners) {
    while (begin < end && tokens[begin].kind != Kind::Words)
      ++begin;
    while (begin < end && tokens[end - 1].kind != Kind::Words)
      --end;
    if (begin == end)
      return;
    // A pair with one end among the words belongs to the turn.
    for (std::size_t i = begin, last = end; i < last; ++i)
      if (partners[i] != unpaired) {
        begin = std::min(begin, partners[i]);
        end = std::max(end, partners[i] + 1);
      }
    Turn turn{.begin = placeOf(tokens[begin]),
              .end = placeOf(tokens[end - 1]) + tokens[end - 1].spelling.size(),
              .phrase = phraseOf(begin, end, partners)};
    if (!turns.empty() && turns.back().cue == cue)
      turns.back().closesCue = false;
    if (hasLetters(turn.phrase))
      turns.push_back({.turn = std::move(turn),
                       .cue = cue,
                       .voice = voice,
                       .opensCue = isAtCueStart,
                       .closesCue = true});
    isAtCueStart = false;
  }

  Phrase phraseOf(std::size_t begin, std::size_t end, std::span<const std::size_t> partners) {
    Phrase phrase;
    for (std::size_t i = begin; i < end; ++i) {
      const CueToken &token = tokens[i];
      if (token.kind == Kind::Words) {
        appendText(phrase, escapes.decode(token.spelling));
      } else if (token.kind == Kind::Space) {
        if (tokens[i - 1].kind != Kind::LineBreak && tokens[i + 1].kind != Kind::LineBreak)
          appendText(phrase, " ");
      } else if (token.kind == Kind::LineBreak) {
        phrase.push_back({.kind = Piece::Kind::Break, .text = "\n", .id = lineBreakId});
      } else {
        phrase.push_back({.kind = token.kind == Kind::Mark       ? Piece::Kind::Anchor
                                  : token.kind == Kind::StartTag ? Piece::Kind::Opening
                                                                 : Piece::Kind::Closing,
                          .text = std::string(token.spelling),
                          .id = placeOf(tokens[std::min(i, partners[i])])});
      }
    }
    return phrase;
  }

  std::string_view text;
  const LineIndex &lines;
  SubtitleFormat format;
  CueEscapes &escapes;

  const Cue *cue = nullptr;
  std::string_view voice;
  bool isAtCueStart = true;
  /// What the present speaker has said so far.
  std::vector<CueToken> tokens;
};

/// The text of a turn, without its markup.
std::string wordsOfTurn(const TurnInCue &each) {
  std::string words;
  for (const Piece &piece : each.turn.phrase)
    if (piece.kind == Piece::Kind::Text || piece.kind == Piece::Kind::Break)
      words += piece.text;
  return words;
}

/// `isPunctuated` tells whether the file ends its sentences with stops. If not, as in a song, a
/// capital is the only sign of a new one.
bool sharesSentence(const TurnInCue &before, const TurnInCue &after, bool isPunctuated) {
  // A timestamp is valid only in its own cue.
  const auto hasMarks = [](const TurnInCue &each) {
    return std::ranges::count(each.turn.phrase, Piece::Kind::Anchor, &Piece::kind) > 0;
  };
  const std::int64_t pause = after.cue->start - before.cue->stop;
  if (after.cue != before.cue + 1 || !before.closesCue || !after.opensCue ||
      (!after.voice.empty() && after.voice != before.voice) || pause > maxPauseMilliseconds ||
      pause < -maxOverlapMilliseconds || hasMarks(before) || hasMarks(after))
    return false;
  const std::string first = wordsOfTurn(before), second = wordsOfTurn(after);
  const std::u32string line = decodeUtf8(first);
  if (endsWithStop(line) || endsOtherVoice(first) || beginsOtherVoice(second))
    return false;
  return continuesSentence(line, decodeUtf8(second)) || line.back() == ',' ||
         (isPunctuated && isLetter(line.back()));
}

} // namespace

std::vector<Turn> findTurns(std::string_view text, const LineIndex &lines, SubtitleFormat format,
                            CueEscapes &escapes) {
  const std::vector<Cue> cues = findCues(text, format);
  TurnFinder finder(text, lines, format, escapes);
  for (const Cue &cue : cues)
    finder.addCue(cue);
  std::vector<TurnInCue> &found = finder.turns;

  const auto stops = std::ranges::count_if(
      found, [](const TurnInCue &each) { return endsWithStop(decodeUtf8(wordsOfTurn(each))); });
  const bool isPunctuated = stops * 4 >= std::ssize(found);
  for (std::size_t i = 1, joined = 1; i < found.size(); ++i) {
    found[i].turn.continues =
        joined < maxCuesOfSentence && sharesSentence(found[i - 1], found[i], isPunctuated);
    joined = found[i].turn.continues ? joined + 1 : 1;
  }
  std::vector<Turn> turns;
  turns.reserve(found.size());
  for (TurnInCue &each : found)
    turns.push_back(std::move(each.turn));
  return turns;
}

} // namespace heddle::runtime
