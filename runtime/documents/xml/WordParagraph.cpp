#include "runtime/documents/xml/WordParagraph.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// Some items that stay together, such as all those of a page number's field.
struct WordSpan {
  /// Nothing, if no word may move across it.
  std::optional<Piece::Kind> kind;
  std::size_t first, last;
  /// For an opening: the index of its closing.
  std::size_t closing = 0;
};

/// Makes pairs of the containers and fields that hold text, and atoms of the others. The ends of
/// one that cannot be a pair stay fixed.
class WordSpanFinder {
public:
  std::vector<WordSpan> find(std::span<const WordItem> items) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      const WordItem &item = items[i];
      spans.push_back({.kind = kindOf(item.role), .first = i, .last = i + 1});
      const bool isOfOpenField = open.back().field == item.key;
      if (item.role == Role::Open) {
        open.push_back({.span = spans.size() - 1});
      } else if (item.role == Role::FieldBegin) {
        open.push_back({.span = spans.size() - 1, .field = item.key});
      } else if (item.role == Role::FieldSeparator && isOfOpenField) {
        joinFrom(open.back().span, std::nullopt);
        open.back() = {.span = open.back().span, .field = item.key, .hasAtom = true};
      } else if (item.role == Role::FieldEnd && isOfOpenField) {
        close();
      } else if (item.role == Role::Close) {
        closeContainer();
      } else {
        open.back().hasText |= item.role == Role::Text;
        open.back().hasAtom |= item.role == Role::Atom;
        open.back().hasFixed |= !spans.back().kind;
      }
    }
    return std::move(spans);
  }

private:
  using Role = WordItem::Role;

  /// A container or a field, and what it holds so far.
  struct Group {
    std::size_t span = 0;
    std::optional<std::size_t> field = {};
    bool hasText = false, hasAtom = false, hasFixed = false;
  };

  static std::optional<Piece::Kind> kindOf(Role role) {
    if (role == Role::Text || role == Role::Atom)
      return role == Role::Text ? Piece::Kind::Text : Piece::Kind::Atom;
    if (role == Role::Anchor || role == Role::RangeStart || role == Role::RangeEnd)
      return Piece::Kind::Anchor;
    return std::nullopt;
  }

  void joinFrom(std::size_t span, std::optional<Piece::Kind> kind) {
    spans[span].kind = kind;
    spans[span].last = spans.back().last;
    spans.resize(span + 1);
  }

  void closeContainer() {
    while (open.back().field) {
      const bool hasText = open.back().hasText;
      open.pop_back();
      open.back().hasText |= hasText;
      open.back().hasFixed = true;
    }
    close();
  }

  void close() {
    Group group = open.back();
    open.pop_back();
    if (!group.hasText && (group.field || !group.hasFixed)) {
      joinFrom(group.span, group.hasAtom ? Piece::Kind::Atom : Piece::Kind::Anchor);
      group.hasFixed = false;
    } else if (!group.hasFixed) {
      pairFrom(group.span);
    }
    open.back().hasText |= group.hasText;
    open.back().hasAtom |= group.hasAtom;
    open.back().hasFixed |= group.hasFixed;
  }

  void pairFrom(std::size_t opening) {
    spans[opening].kind = Piece::Kind::Opening;
    spans[opening].closing = spans.size() - 1;
    spans.back().kind = Piece::Kind::Closing;
  }

  std::vector<WordSpan> spans;
  /// The first stands for the paragraph.
  std::vector<Group> open = {Group()};
};

/// Makes the phrase of a passage. In the passage and in each container, the commonest formatting is
/// the base, and each stretch of another is a pair.
class WordPhraseBuilder {
public:
  WordPhraseBuilder(const WordItems &read, std::span<const WordSpan> spans,
                    std::vector<WordMarkup> &markups)
      : read(read), spans(spans), markups(markups) {}

  /// The first of the texts with the commonest formatting, outside the pairs among some spans.
  /// Where all text is in pairs, what comes back outside them is plain.
  [[nodiscard]] WordItem baseOf(std::size_t begin, std::size_t end) const {
    std::map<std::size_t, std::pair<std::size_t, const WordItem *>> counts;
    std::pair<std::size_t, const WordItem *> best = {};
    for (std::size_t i = begin; i < end; i = std::max(i, spans[i].closing) + 1) {
      if (spans[i].kind != Piece::Kind::Text)
        continue;
      const WordItem &text = read.items[spans[i].first];
      auto &count = counts.try_emplace(text.key, 0, &text).first->second;
      count.first += text.text.size();
      if (count.first > best.first)
        best = count;
    }
    return {.role = WordItem::Role::Text,
            .run = best.second ? best.second->run : XmlExtent(),
            .key = best.second ? best.second->key : 0};
  }

  Phrase build(std::size_t begin, std::size_t end) {
    std::vector<std::size_t> bases = {baseOf(begin, end).key};
    for (std::size_t i = begin; i < end; ++i) {
      const WordSpan &span = spans[i];
      const WordItem &item = read.items[span.first];
      if (span.kind == Piece::Kind::Text) {
        addText(item, isLoneSpace(i, end) ? bases.back() : item.key, bases.back());
        continue;
      }
      const std::string_view name = item.text == "fldChar" ? "field" : std::string_view(item.text);
      WordMarkup markup = {.first = span.first, .last = span.last};
      if (span.kind == Piece::Kind::Opening) {
        closeFormat();
        const WordItem base = baseOf(i + 1, span.closing);
        bases.push_back(base.key);
        markup.run = base.run;
      } else if (span.kind == Piece::Kind::Closing) {
        closeFormat();
        bases.pop_back();
      }
      phrase.push_back(pieceOf(*span.kind, name, markup));
    }
    closeFormat();
    return std::move(phrase);
  }

private:
  /// One space with a formatting of its own is left over from editing, and is no pair.
  [[nodiscard]] bool isLoneSpace(std::size_t span, std::size_t end) const {
    const WordItem &text = read.items[spans[span].first];
    const bool continues = span + 1 < end && spans[span + 1].kind == Piece::Kind::Text &&
                           read.items[spans[span + 1].first].key == text.key;
    return text.text == " " && !continues && openFormat != text.key;
  }

  Piece pieceOf(Piece::Kind kind, std::string_view name, WordMarkup markup) {
    markups.push_back(markup);
    const bool isEnd = kind == Piece::Kind::Opening || kind == Piece::Kind::Closing;
    return {.kind = kind,
            .text = fmt::format("<{}{}{}>", kind == Piece::Kind::Closing ? "/" : "", name,
                                isEnd ? "" : "/"),
            .id = markups.size() - 1};
  }

  void addText(const WordItem &text, std::size_t format, std::size_t base) {
    if (openFormat != format)
      closeFormat();
    if (format != base && !openFormat) {
      phrase.push_back(pieceOf(Piece::Kind::Opening, read.formatNames[format], {.run = text.run}));
      openFormat = format;
    }
    appendText(phrase, text.text);
    endOfText = phrase.size();
  }

  /// The pair ends with its last text, before the atoms and anchors that have followed that.
  void closeFormat() {
    if (openFormat)
      phrase.insert(phrase.begin() + static_cast<std::ptrdiff_t>(endOfText),
                    pieceOf(Piece::Kind::Closing, read.formatNames[*openFormat], {}));
    openFormat.reset();
  }

  const WordItems &read;
  std::span<const WordSpan> spans;
  std::vector<WordMarkup> &markups;
  Phrase phrase;
  std::optional<std::size_t> openFormat;
  std::size_t endOfText = 0;
};

/// Leaves out the anchors at the ends of a passage and the pairs around all of it. A bookmark on a
/// heading thus still holds all of it, and a footnote still begins with its number.
void trimWordPassage(std::span<const WordSpan> spans, std::size_t &begin, std::size_t &end) {
  while (begin < end) {
    if (spans[begin].kind == Piece::Kind::Anchor) {
      ++begin;
    } else if (spans[end - 1].kind == Piece::Kind::Anchor) {
      --end;
    } else if (spans[begin].kind == Piece::Kind::Opening && spans[begin].closing == end - 1) {
      ++begin;
      --end;
    } else {
      return;
    }
  }
}

} // namespace

WordParagraph::WordParagraph(WordItems read, const std::string &key, std::vector<TextUnit> &units) {
  const std::vector<WordSpan> spans = WordSpanFinder().find(read.items);
  for (std::size_t next = 0; next < spans.size(); ++next) {
    std::size_t begin = next;
    while (next < spans.size() && spans[next].kind)
      ++next;
    std::size_t end = next;
    trimWordPassage(spans, begin, end);
    WordPhraseBuilder builder(read, spans, markups);
    Phrase phrase = builder.build(begin, end);
    if (!hasLetters(phrase))
      continue;
    passages.push_back({.extent = {.first = spans[begin].first,
                                   .last = spans[end - 1].last,
                                   .run = builder.baseOf(begin, end).run},
                        .unit = units.size()});
    units.push_back({.source = std::move(phrase), .key = key});
  }
  items = std::move(read.items);
}

} // namespace heddle::runtime
