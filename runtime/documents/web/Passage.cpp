#include "runtime/documents/web/Passage.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime::markup {
namespace {

/// Divides tokens into the runs that are translated as one.
class RunFinder {
public:
  explicit RunFinder(Passage &passage) : passage(passage), tokens(passage.tokens) {
    for (const Token &token : tokens)
      textsBefore.push_back(textsBefore.back() +
                            (token.role == Role::Text && countLetters(token.text) > 0));
  }

  void find() {
    split({0, tokens.size()});
    for (std::size_t i = 0; i < tokens.size(); i = passage.endOfPiece(i) + 1)
      if (tokens[i].syntax == Syntax::Image && tokens[i].role == Role::Atom)
        split({i + 1, tokens[i].partner});
    while (!pending.empty()) {
      const Range range = pending.back();
      pending.pop_back();
      if (hasText(range) && !splitAtPairs(range))
        passage.runs.push_back({.tokens = withoutEdges(range)});
    }
    std::ranges::sort(passage.runs, {}, [](const Run &run) { return run.tokens.begin; });
  }

private:
  [[nodiscard]] bool hasText(Range range) const {
    return textsBefore[range.end] > textsBefore[range.begin];
  }

  /// Splits at boundaries. The ends of a pair around a boundary are boundaries too.
  void split(Range range) {
    std::vector<std::size_t> open;
    for (std::size_t i = range.begin; i < range.end; i = passage.endOfPiece(i) + 1) {
      if (tokens[i].role == Role::Opening) {
        open.push_back(i);
      } else if (tokens[i].role == Role::Closing) {
        open.pop_back();
      } else if (tokens[i].role == Role::Boundary) {
        for (const std::size_t opening : open)
          tokens[opening].role = tokens[tokens[opening].partner].role = Role::Boundary;
        open.clear();
      }
    }
    for (std::size_t i = range.begin; i < range.end; i = passage.endOfPiece(i) + 1)
      if (tokens[i].role == Role::Boundary) {
        pending.push_back({range.begin, i});
        range.begin = i + 1;
      }
    pending.push_back(range);
  }

  /// If all words are inside one pair, or inside the links of a menu, takes each pair by itself.
  bool splitAtPairs(Range range) {
    std::vector<Range> insides;
    bool isMenu = true;
    for (std::size_t i = range.begin; i < range.end; i = passage.endOfPiece(i) + 1) {
      if (hasText({i, i + 1}))
        return false;
      if (tokens[i].role != Role::Opening)
        continue;
      const Range inside{i + 1, tokens[i].partner};
      if (hasText(inside)) {
        insides.push_back(inside);
        isMenu = isMenu && tokens[i].standsAlone;
      }
      i = inside.end;
    }
    if (insides.size() > 1 && !isMenu)
      return false;
    pending.insert(pending.end(), insides.begin(), insides.end());
    return true;
  }

  [[nodiscard]] Range withoutEdges(Range range) const {
    const auto isEdge = [&](std::size_t i) {
      const Role role = tokens[i].role;
      return role == Role::Space || role == Role::Break || role == Role::Anchor;
    };
    while (isEdge(range.begin))
      range.begin = passage.endOfPiece(range.begin) + 1;
    while (isEdge(range.end - 1))
      range.end = std::min(range.end - 1, tokens[range.end - 1].partner);
    return range;
  }

  Passage &passage;
  std::vector<Token> &tokens;
  /// For each token, how many of those before it have letters to translate.
  std::vector<std::size_t> textsBefore = {0};
  std::vector<Range> pending;
};

Piece::Kind kindOf(Role role) {
  switch (role) {
  case Role::Opening:
    return Piece::Kind::Opening;
  case Role::Closing:
    return Piece::Kind::Closing;
  case Role::Anchor:
    return Piece::Kind::Anchor;
  default:
    return Piece::Kind::Atom;
  }
}

/// The id of a piece is the index of its first token.
Phrase phraseOf(const Passage &passage, Range run) {
  Phrase phrase;
  bool followsSpace = false;
  for (std::size_t i = run.begin; i < run.end; i = passage.endOfPiece(i) + 1) {
    const Token &token = passage.tokens[i];
    const Range range{token.range.begin, passage.tokens[passage.endOfPiece(i)].range.end};
    if (token.role == Role::Text || token.role == Role::Space)
      appendText(phrase, token.role == Role::Space && followsSpace ? "" : token.text);
    else if (token.role == Role::Break)
      phrase.push_back({.kind = Piece::Kind::Break, .text = "\n", .id = i});
    else
      phrase.push_back(
          {.kind = kindOf(token.role), .text = std::string(range.of(passage.source)), .id = i});
    // Spaces on both sides of a tag are shown as one.
    if (token.role != Role::Opening && token.role != Role::Closing)
      followsSpace = token.role == Role::Space;
  }
  return phrase;
}

} // namespace

void Passage::addText(Range range, std::string_view text) {
  const bool isSpace = skipOver(text, 0, whiteSpace) == text.size();
  const auto follows = [&](std::size_t back, Syntax syntax) {
    return tokens.size() >= back && tokens[tokens.size() - back].syntax == syntax;
  };
  // Spaces are tokens only at the edges of text, where a unit may leave them out.
  if (!isSpace && follows(1, Syntax::Space) && follows(2, Syntax::Text)) {
    tokens[tokens.size() - 2].text += tokens.back().text;
    tokens.pop_back();
  }
  const Syntax syntax = isSpace ? Syntax::Space : Syntax::Text;
  if (!follows(1, syntax))
    tokens.push_back(
        {.syntax = syntax, .role = isSpace ? Role::Space : Role::Text, .range = range});
  tokens.back().range.end = range.end;
  tokens.back().text += text;
}

std::size_t Passage::endOfPiece(std::size_t first) const {
  const Token &token = tokens[first];
  const bool isGroup =
      (token.role == Role::Atom || token.role == Role::Anchor) && token.partner != nowhere;
  return isGroup ? std::max(first, token.partner) : first;
}

void Passage::addUnits(std::vector<TextUnit> &units, const LineFinder &lineAt) {
  RunFinder(*this).find();
  std::ranges::sort(values, {}, [](const QuotedValue &value) { return value.range.begin; });
  auto value = values.begin();
  const auto addValuesBefore = [&](std::size_t offset) {
    for (; value != values.end() && value->range.begin < offset; ++value) {
      value->unit = units.size();
      units.push_back({.source = std::move(value->source), .line = lineAt(value->range.begin)});
    }
  };
  for (Run &run : runs) {
    const std::size_t offset = tokens[run.tokens.begin].range.begin;
    addValuesBefore(offset);
    run.unit = units.size();
    units.push_back({.source = phraseOf(*this, run.tokens), .line = lineAt(offset)});
  }
  addValuesBefore(nowhere);
}

Copier::Copier(std::string_view source, std::vector<Edit> edits)
    : source(source), edits(std::move(edits)) {
  std::ranges::sort(this->edits, {}, &Edit::begin);
}

void Copier::copy(Range range, Draft &draft) const {
  const auto copyUpTo = [&](std::size_t end) {
    const std::string_view head = source.substr(0, end);
    for (std::size_t i = range.begin; (i = head.find('\n', i)) != nowhere; ++i)
      draft.lineFeeds.push_back(i);
    draft.text += head.substr(range.begin);
  };
  for (auto edit = std::ranges::lower_bound(edits, range.begin, {}, &Edit::begin);
       edit != edits.end() && edit->begin < range.end; ++edit) {
    copyUpTo(edit->begin);
    draft.text += edit->text;
    range.begin = edit->end;
  }
  copyUpTo(range.end);
}

Range trim(std::string_view text, Range range) {
  while (range.begin < range.end && isAmong(text[range.begin], whiteSpace))
    ++range.begin;
  while (range.begin < range.end && isAmong(text[range.end - 1], whiteSpace))
    --range.end;
  return range;
}

bool isListed(std::string_view word, std::string_view list) {
  for (std::size_t i = 0; !word.empty() && (i = list.find(word, i)) != nowhere; ++i)
    if ((i == 0 || list[i - 1] == ' ') && skipTo(list, i, " ") == i + word.size())
      return true;
  return false;
}

std::size_t countLetters(std::string_view text) {
  return std::ranges::count_if(decodeUtf8(text), isLetter);
}

void refuseNesting(std::int64_t line) {
  throw MalformedDocument("line {}: the markup is nested more than {} deep", line,
                          maxDocumentDepth);
}

} // namespace heddle::runtime::markup
