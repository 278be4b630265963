#include "runtime/documents/xml/XliffInline.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

enum class XliffRole : std::uint8_t { Text, Alone, Start, End };

/// What an element does, and the key that the two ends of a range share.
struct XliffMarker {
  XliffRole role = XliffRole::Alone;
  std::string key = {};
};

/// Angular writes HTML's tags as <x id="START_LINK_1"/> and <x id="CLOSE_LINK"/>.
XliffMarker markerOfAngular(std::string_view id) {
  const bool isStart = id.starts_with("START_");
  if (!isStart && !id.starts_with("CLOSE_"))
    return {};
  if (const std::size_t last = id.find_last_not_of("0123456789"); id[last] == '_')
    id = id.substr(0, last);
  return {isStart ? XliffRole::Start : XliffRole::End, fmt::format("x {}", id.substr(5))};
}

XliffMarker markerOfXliff(const XmlNode &element) {
  const std::string_view name = element.name->local, id = element.attribute("id");
  const std::string_view rid = element.attribute("rid").empty() ? id : element.attribute("rid");
  if (name == "bpt" || name == "bx")
    return {XliffRole::Start, fmt::format("{} {}", name.substr(1), rid)};
  if (name == "ept" || name == "ex")
    return {XliffRole::End, fmt::format("{} {}", name.substr(1), rid)};
  if (name == "sc" || name == "sm")
    return {XliffRole::Start, fmt::format("{} {}", name.substr(1), id)};
  if (name == "ec" || name == "em")
    return {XliffRole::End, fmt::format("{} {}", name.substr(1), element.attribute("startRef"))};
  return name == "x" ? markerOfAngular(id) : XliffMarker();
}

/// Tools write a target's codes with other attributes and contents than its source's, so only what
/// identifies one is spelled.
std::string spellXliffElement(const XmlNode &element, std::string_view ending) {
  for (const std::string_view name : {"id", "startRef", "hex", "mid", "mtype"})
    if (const std::string_view value = element.attribute(name); !value.empty())
      return fmt::format("<{} {}=\"{}\"{}", element.name->local, name, value, ending);
  return fmt::format("<{}{}", element.name->local, ending);
}

/// Keeps the spaces at the ends of a content, and any that hold a blank line.
void unwrapXliffLines(Phrase &phrase, std::string_view indentation) {
  for (Piece &piece : phrase) {
    if (piece.kind != Piece::Kind::Text || indentation.empty())
      continue;
    const std::string_view text = piece.text;
    std::string unwrapped;
    for (std::size_t done = 0, end = 0; done < text.size(); done = end) {
      const std::size_t begin = std::min(text.find_first_of(xmlSpaces, done), text.size());
      end = std::min(text.find_first_not_of(xmlSpaces, begin), text.size());
      const std::string_view gap = text.substr(begin, end - begin);
      const bool isAtEdge = (begin == 0 && &piece == &phrase.front()) ||
                            (end == text.size() && &piece == &phrase.back());
      const bool isLayout = !isAtEdge && std::ranges::count(gap, '\n') == 1 &&
                            gap.substr(gap.find('\n') + 1).starts_with(indentation);
      unwrapped.append(text.substr(done, begin - done)).append(isLayout ? " " : gap);
    }
    piece.text = std::move(unwrapped);
  }
}

} // namespace

struct XliffInlineReader::Token {
  XliffMarker marker = {};
  Piece piece = {};
  XliffCode code = {};
  /// The element around it. The ends of a range make a pair only within one element.
  const XmlNode *parent = nullptr;
  /// Whether it begins something that must not be translated.
  bool protects = false;
  /// The index of the token that ends its pair.
  std::size_t closing = 0;
};

bool XliffInlineReader::isTranslating() const {
  return annotations.empty() ? isUnitTranslatable : annotations.rbegin()->second;
}

void XliffInlineReader::annotate(const XmlNode &element, const Token &token) {
  const std::string_view translate =
      element.attribute("mtype") == "protected" ? "no" : element.attribute("translate");
  if (token.marker.role == XliffRole::Start && !translate.empty()) {
    annotations[element.whole.begin] = translate != "no";
    annotationPlaces[token.marker.key] = element.whole.begin;
  } else if (token.marker.role == XliffRole::End) {
    if (const auto place = annotationPlaces.extract(token.marker.key))
      annotations.erase(place.mapped());
  }
}

std::vector<XliffInlineReader::Token> XliffInlineReader::tokenize(const XmlNode &element,
                                                                  bool &hasSubflow) {
  std::vector<Token> tokens;
  std::vector<const XmlNode *> open = {&element};
  const auto add = [&](const XmlNode &node, XliffMarker marker, std::string text, XmlExtent bytes) {
    const std::string_view name = node.name->local;
    const Piece::Kind kind = marker.role == XliffRole::Text                 ? Piece::Kind::Text
                             : name == "it" || name == "sm" || name == "em" ? Piece::Kind::Anchor
                                                                            : Piece::Kind::Atom;
    Token &token = tokens.emplace_back(
        Token{.marker = std::move(marker),
              .piece = {.kind = kind, .text = std::move(text)},
              .code = {.bytes = bytes, .followsPrevious = node.attribute("canReorder") == "no"},
              .parent = open.back()});
    annotate(node, token);
    token.protects = !isTranslating();
  };
  const auto enter = [&](const XmlNode &node) {
    const std::string_view name = node.name->local;
    if (node.isText()) {
      add(node, {isTranslating() ? XliffRole::Text : XliffRole::Alone}, node.data, node.whole);
    } else if (node.firstChild && (name == "g" || name == "pc" || name == "mrk")) {
      add(node, {XliffRole::Start, std::to_string(node.whole.begin)}, spellXliffElement(node, ">"),
          node.startTag());
      open.push_back(&node);
      return true;
    } else {
      add(node, markerOfXliff(node), spellXliffElement(node, "/>"), node.whole);
      const XmlNode *subflow = node.child("sub");
      hasSubflow |= subflow && hasLetters({Piece::ofText(subflow->innerText())});
    }
    return false;
  };
  element.walk(enter, [&](const XmlNode &node) {
    open.pop_back();
    add(node, {XliffRole::End, std::to_string(node.whole.begin)},
        fmt::format("</{}>", node.name->local), node.endTag());
  });
  return tokens;
}

/// Of two ranges that overlap, the one that ends first makes a pair.
void XliffInlineReader::pair(std::vector<Token> &tokens) {
  std::map<std::string_view, std::vector<std::size_t>> startsByKey;
  std::vector<std::size_t> pairable;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token &token = tokens[i];
    std::vector<std::size_t> &starts = startsByKey[token.marker.key];
    if (token.marker.role == XliffRole::Start) {
      starts.push_back(i);
      pairable.push_back(i);
    } else if (token.marker.role == XliffRole::End && !starts.empty()) {
      Token &start = tokens[starts.back()];
      const auto place = std::ranges::lower_bound(pairable, starts.back());
      if (place != pairable.end() && *place == starts.back() && start.parent == token.parent) {
        start.piece.kind = Piece::Kind::Opening;
        token.piece.kind = Piece::Kind::Closing;
        start.closing = i;
        pairable.erase(place, pairable.end());
      } else {
        token.code.start = starts.back();
      }
      starts.pop_back();
    }
  }
}

XliffContent XliffInlineReader::read(const XmlNode &element, std::string_view indentation) {
  XliffContent content;
  std::vector<Token> tokens = tokenize(element, content.hasSubflow);
  pair(tokens);
  std::size_t nextText = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    while (nextText < tokens.size() &&
           (nextText < i || tokens[nextText].piece.kind != Piece::Kind::Text))
      ++nextText;
    Token &token = tokens[i];
    token.piece.id = i;
    // A protected stretch is one atom, unless an annotation inside it allows translation again.
    if (token.protects && token.piece.kind == Piece::Kind::Opening && token.closing < nextText) {
      token.piece.kind = Piece::Kind::Atom;
      token.code.bytes.end = tokens[token.closing].code.bytes.end;
      while (i < token.closing)
        token.piece.text += tokens[++i].piece.text;
    }
    content.phrase.push_back(std::move(token.piece));
  }
  for (const Token &token : tokens)
    content.codes.push_back(token.code);
  unwrapXliffLines(content.phrase, indentation);
  return content;
}

bool restoreXliffOrder(Phrase &target, const XliffContent &source) {
  // Each code's predecessor, if that matters.
  const auto ties = [&](const Phrase &phrase) {
    std::map<std::size_t, std::optional<std::size_t>> found;
    std::optional<std::size_t> previous;
    for (const Piece &piece : phrase) {
      if (piece.kind == Piece::Kind::Text)
        continue;
      if (source.codes[piece.id].followsPrevious && previous)
        found[piece.id] = previous;
      previous = piece.id;
    }
    return found;
  };
  if (std::ranges::includes(ties(target), ties(source.phrase)))
    return false;
  auto place = target.begin();
  for (const Piece &piece : source.phrase) {
    if (piece.kind == Piece::Kind::Text)
      continue;
    while (place->kind == Piece::Kind::Text)
      ++place;
    *place++ = piece;
  }
  return true;
}

std::string writeXliffContent(const Phrase &target, const XliffContent &source,
                              std::string_view file, const XmlEscaper &escaper) {
  // Where the end of a range has come before its start, the two change places.
  std::vector<const Piece *> pieces;
  std::map<std::size_t, std::size_t> earlyEnds;
  for (const Piece &piece : target) {
    pieces.push_back(&piece);
    if (piece.kind == Piece::Kind::Text)
      continue;
    if (const auto start = source.codes[piece.id].start)
      earlyEnds[*start] = pieces.size() - 1;
    else if (const auto end = earlyEnds.find(piece.id); end != earlyEnds.end())
      std::swap(pieces[end->second], pieces.back());
  }
  std::string xml;
  for (const Piece *piece : pieces) {
    if (piece->kind == Piece::Kind::Text)
      xml += escaper.text(piece->text);
    else
      xml += source.codes[piece->id].bytes.in(file);
  }
  return xml;
}

} // namespace heddle::runtime
