#include "runtime/documents/web/MarkdownWriter.h"

#include "runtime/documents/web/MarkdownEscapes.h"
#include "runtime/documents/web/MarkdownInlines.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime::markup {
namespace {

/// Begins a line with text, where nothing else can keep the line in its paragraph.
constexpr std::string_view zeroWidthSpace = "&#8203;";

/// A token of the source, or some of a translation's text.
struct Item {
  Syntax syntax;
  /// Nowhere for a translation's text.
  std::size_t token = nowhere;
  std::string text = {};
  Draft spelling = {};
  /// What keeps it apart from the item before it, or from the line's beginning.
  std::string prefix = {};
  /// Where its spelling is in the draft.
  Range place = {};
};

bool isBreak(const Item &item) {
  return item.syntax == Syntax::SoftBreak || item.syntax == Syntax::HardBreak;
}
bool isGap(const Item &item) { return item.syntax == Syntax::Space || isBreak(item); }

class InlineWriter {
public:
  InlineWriter(const MarkdownBlock &block, const Passage &passage, Translations translations,
               const Copier &copier)
      : block(block), passage(passage), tokens(passage.tokens), translations(translations),
        copier(copier), care(tokens.size()), itemOf(tokens.size()) {
    addTokens({0, tokens.size()});
    moveGapsOutOfEmphasis();
    dropEmptyLines();
    for (std::size_t i = 0; i < items.size(); ++i)
      if (items[i].token != nowhere)
        itemOf[items[i].token] = i;
  }

  std::optional<Draft> write(const CmarkParser &parser) {
    constexpr int attempts = 6;
    for (int attempt = 1; attempt <= attempts; ++attempt) {
      isStrict = isStrict || attempt >= attempts - 1;
      if (attempt == attempts)
        std::ranges::fill(care, Care::Most);
      Draft draft = compose();
      Passage reread{.source = draft.text};
      if (!readInlines(reread, parser))
        isStrict = true;
      else if (agrees(reread))
        return draft;
    }
    return std::nullopt;
  }

private:
  /// How far a token's spelling has given way. Emphasis takes "*" for "_", which also works inside
  /// a word, and then tags. An extension takes spaces around it, and then may be read as text.
  enum class Care : std::uint8_t { None, Some, Most };

  // The items.

  void addToken(std::size_t i) {
    items.push_back({.syntax = tokens[i].syntax, .token = i, .text = tokens[i].text});
  }

  /// This recurses once at most, for the description of an image.
  void addTokens(Range range) {
    for (std::size_t i = range.begin; i < range.end;) {
      const auto run = std::ranges::lower_bound(passage.runs, i, {},
                                                [](const Run &each) { return each.tokens.begin; });
      if (run == passage.runs.end() || run->tokens.begin != i || !translations[run->unit]) {
        addToken(i++);
        continue;
      }
      for (const Piece &piece : translations[run->unit]->target) {
        if (piece.kind == Piece::Kind::Text) {
          addText(piece.text);
        } else {
          addToken(piece.id);
          addTokens({piece.id + 1, passage.endOfPiece(piece.id) + 1});
        }
      }
      i = run->tokens.end;
    }
  }

  void addText(std::string_view given) {
    std::string text;
    for (const char32_t c : decodeUtf8(given))
      appendUtf8(text, isControl(c) && c != '\t' ? ' ' : c);
    const Range words = trim(text, {0, text.size()});
    const auto add = [&](Syntax syntax, std::string_view part) {
      if (items.empty() || items.back().syntax != syntax || items.back().token != nowhere)
        items.push_back({.syntax = syntax, .text = std::string(part)});
      else if (syntax == Syntax::Text)
        items.back().text += part;
    };
    if (words.begin > 0)
      add(Syntax::Space, " ");
    if (words.end > words.begin)
      add(Syntax::Text, words.of(text));
    if (words.end < text.size())
      add(Syntax::Space, " ");
  }

  [[nodiscard]] bool opens(const Item &item) const {
    return item.token != nowhere && tokens[item.token].partner != nowhere &&
           tokens[item.token].partner > item.token;
  }

  /// A delimiter counts only if it touches the words that it emphasises.
  void moveGapsOutOfEmphasis() {
    for (const bool isOpening : {true, false}) {
      for (std::size_t i = 1; i < items.size(); ++i)
        for (std::size_t j = i;
             j > 0 && isGap(items[j]) && items[j].syntax != Syntax::HardBreak &&
             items[j - 1].syntax == Syntax::Emphasis && opens(items[j - 1]) == isOpening;
             --j)
          std::swap(items[j], items[j - 1]);
      std::ranges::reverse(items);
    }
  }

  /// A blank line would end the paragraph, and spaces at a line's edges would change its meaning.
  void dropEmptyLines() {
    std::vector<Item> kept;
    const auto dropLast = [&](auto isDropped) {
      while (!kept.empty() && isDropped(kept.back()))
        kept.pop_back();
    };
    for (Item &item : items) {
      const bool isSoft = isGap(item) && item.syntax != Syntax::HardBreak;
      if (item.syntax == Syntax::SoftBreak)
        dropLast([](const Item &last) { return last.syntax == Syntax::Space; });
      if (item.syntax == Syntax::HardBreak)
        dropLast([](const Item &last) {
          return last.syntax == Syntax::SoftBreak || (isGap(last) && last.token == nowhere);
        });
      if (!isSoft || (!kept.empty() && !isGap(kept.back())))
        kept.push_back(std::move(item));
    }
    dropLast([](const Item &last) { return isGap(last) && last.syntax != Syntax::HardBreak; });
    if (kept.empty() || isBreak(kept.back()))
      kept.push_back({.syntax = Syntax::Text});
    items = std::move(kept);
  }

  // Their spellings.

  [[nodiscard]] std::string_view sourceOf(const Item &item) const {
    return tokens[item.token].range.of(passage.source);
  }
  [[nodiscard]] bool isGapAt(std::size_t i) const { return i >= items.size() || isGap(items[i]); }
  [[nodiscard]] Care careOf(const Item &item) const {
    return care[std::min(item.token, tokens[item.token].partner)];
  }

  [[nodiscard]] std::string spellEmphasis(const Item &item, bool isInImage) const {
    const std::string_view marks = sourceOf(item);
    if (careOf(item) != Care::Most)
      return careOf(item) == Care::Some ? std::string(marks.size(), '*') : std::string(marks);
    // An image's description is shown without emphasis, but tags would show in it.
    if (isInImage)
      return "";
    const std::string_view name = marks[0] == '~' ? "del" : marks.size() == 1 ? "em" : "strong";
    return fmt::format("<{}{}>", opens(item) ? "" : "/", name);
  }

  void spellItems() {
    int images = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      Item &item = items[i];
      item.spelling = {};
      const Syntax first = item.token == nowhere
                               ? item.syntax
                               : tokens[std::min(item.token, tokens[item.token].partner)].syntax;
      images += first == Syntax::Image ? (opens(item) ? 1 : -1) : 0;
      if (item.syntax == Syntax::Emphasis)
        item.spelling.text = spellEmphasis(item, images > 0);
      else if (item.syntax == Syntax::Text && (item.token == nowhere || isStrict))
        item.spelling.text = escapeMarkdown(item.text, passage.spellings,
                                            {.followsSpace = isGapAt(i - 1),
                                             .precedesSpace = isGapAt(i + 1),
                                             .isStrict = isStrict});
      else if (item.token == nowhere)
        item.spelling.text = item.text;
      else
        copier.copy(tokens[item.token].range, item.spelling);
    }
  }

  /// A link whose text was its label keeps the label, after its new text.
  void spellLabel(std::size_t closing) {
    const Token &token = tokens[items[closing].token];
    std::string label(Range{tokens[token.partner].range.end, token.range.begin}.of(passage.source));
    std::string text;
    for (std::size_t i = itemOf[token.partner] + 1; i < closing; ++i)
      text += items[i].spelling.text;
    const char next =
        closing + 1 < items.size() ? byteAt(items[closing + 1].spelling.text, 0) : '\0';
    if (text == label && !isStrict && !isAmong(next, "([:"))
      return;
    std::ranges::replace(label, '\n', ' ');
    items[closing].spelling = {.text = fmt::format("][{}]", label)};
  }

  /// Keeps each item from joining with the next one.
  void separateItems() {
    for (std::size_t i = 0; i < items.size(); ++i) {
      std::string &text = items[i].spelling.text;
      if (items[i].syntax == Syntax::Shortcut)
        spellLabel(i);
      if (items[i].syntax == Syntax::Text && text.ends_with('!') && !text.ends_with("\\!") &&
          i + 1 < items.size() && items[i + 1].syntax == Syntax::Link && opens(items[i + 1]))
        text.insert(text.size() - 1, "\\");
    }
    // Such an ending would be taken for the heading's closing marks.
    std::string &last = items.back().spelling.text;
    if (const std::size_t marks = last.find_last_not_of('#') + 1;
        block.kind == MarkdownBlock::Kind::Heading && marks < last.size() &&
        (marks == 0 || isAmong(last[marks - 1], " \t")))
      last.insert(marks, "\\");
  }

  /// Keeps the line that begins with the item at `begin` from beginning a block.
  void guardLine(std::size_t begin) {
    std::string text;
    for (std::size_t i = begin; i < items.size(); ++i) {
      text += items[i].prefix + items[i].spelling.text;
      if (isBreak(items[i]) || !items[i].spelling.lineFeeds.empty())
        break;
    }
    const bool isFirst = begin == 0;
    bool isUnsafe = isFirst && block.followsDefinition && isAmong(byteAt(text, 0), "\"'(");
    if (isFirst && block.beginsLine && text.starts_with('[')) {
      std::string all;
      for (const Item &item : items)
        all += item.spelling.text;
      isUnsafe = isUnsafe || (beginsWithLabel(all) && all != passage.source);
    }
    text.resize(skipTo(text, 0, "\n"));
    // A line that has not changed keeps its indentation, and so is safe, unless it could make a
    // table of the line before it.
    const std::string_view old =
        std::string_view(passage.source)
            .substr(isFirst ? 0 : tokens[items[begin - 1].token].range.end);
    const bool isUnchanged = old.substr(0, skipTo(old, 0, "\n")) == text;
    if (!isFirst || block.beginsLine || text.empty())
      isUnsafe = isUnsafe || (isUnchanged ? looksLikeRule(text) && isAmong('-', text)
                                          : looksLikeRule(text) || beginsBlock(text));
    if (!isUnsafe)
      return;
    std::string &first = items[begin].spelling.text;
    if (const std::size_t mark = skipOver(first, 0, "0123456789");
        items[begin].syntax == Syntax::Text && mark < first.size())
      first.insert(mark, "\\");
    else if (!isFirst && items[begin - 1].syntax == Syntax::SoftBreak)
      items[begin - 1].spelling = {.text = " "};
    else
      items[begin].prefix = zeroWidthSpace;
  }

  /// Whether a space must come between the item at `i` and the one before it.
  [[nodiscard]] bool needsSpaceBefore(std::size_t i) const {
    if (isGapAt(i - 1) || isGapAt(i))
      return false;
    const Item &left = items[i - 1], &right = items[i];
    const auto isSpaced = [&](const Item &item, const Item &other) {
      return item.syntax == Syntax::Extension && careOf(item) != Care::None &&
             (other.syntax != Syntax::Emphasis || isStrict);
    };
    return isSpaced(left, right) || isSpaced(right, left) ||
           (left.spelling.text.ends_with('`') && right.spelling.text.starts_with('`') &&
            left.syntax == Syntax::Verbatim);
  }

  Draft compose() {
    spellItems();
    separateItems();
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i].prefix = needsSpaceBefore(i) ? " " : "";
    for (std::size_t i = items.size(); i-- > 0;)
      if (i == 0 || isBreak(items[i - 1]))
        guardLine(i);
    Draft draft;
    for (Item &item : items) {
      const Draft &spelling = item.spelling;
      draft.text += item.prefix;
      item.place = {draft.text.size(), draft.text.size() + spelling.text.size()};
      draft.text += spelling.text;
      draft.lineFeeds.insert(draft.lineFeeds.end(), spelling.lineFeeds.begin(),
                             spelling.lineFeeds.end());
    }
    return draft;
  }

  // The check.

  /// Whether the parser found each piece of markup where it was put, and no other. If not, this
  /// decides what to spell differently.
  bool agrees(const Passage &reread) {
    const auto isMarkup = [](Syntax syntax) {
      return syntax != Syntax::Text && syntax != Syntax::Space && syntax != Syntax::SoftBreak;
    };
    auto unexpected = std::ranges::count_if(reread.tokens, isMarkup, &Token::syntax);
    bool isComplete = true;
    std::vector<std::size_t> givingWay;
    for (const Item &item : items) {
      if (!isMarkup(item.syntax) || item.spelling.text.empty())
        continue;
      const bool canGiveWay =
          (item.syntax == Syntax::Emphasis || item.syntax == Syntax::Extension) &&
          careOf(item) != Care::Most;
      if (isFound(item, reread))
        --unexpected;
      else if (canGiveWay && item.token < tokens[item.token].partner)
        givingWay.push_back(item.token);
      else if (item.syntax != Syntax::Extension)
        isComplete = false;
    }
    if (isComplete && unexpected == 0 && givingWay.empty())
      return true;
    for (const std::size_t i : givingWay) {
      const bool hasMiddleWay =
          tokens[i].syntax == Syntax::Extension || passage.source[tokens[i].range.begin] == '_';
      care[i] = care[i] == Care::None && hasMiddleWay ? Care::Some : Care::Most;
    }
    isStrict = isStrict || givingWay.empty();
    return false;
  }

  [[nodiscard]] bool isFound(const Item &item, const Passage &reread) const {
    const auto found = std::ranges::lower_bound(reread.tokens, item.place.end, {},
                                                [](const Token &token) { return token.range.end; });
    if (found == reread.tokens.end() || found->range.end != item.place.end)
      return false;
    if (item.syntax == Syntax::HardBreak)
      return found->syntax == Syntax::HardBreak;
    if (found->range.begin != item.place.begin || found->syntax == Syntax::Text)
      return false;
    return found->partner == nowhere || (tokens[item.token].partner != nowhere &&
                                         reread.tokens[found->partner].range.begin ==
                                             items[itemOf[tokens[item.token].partner]].place.begin);
  }

  const MarkdownBlock &block;
  const Passage &passage;
  const std::vector<Token> &tokens;
  Translations translations;
  const Copier &copier;

  std::vector<Item> items;
  /// For each token. That of a pair is at its opening.
  std::vector<Care> care;
  std::vector<std::size_t> itemOf;
  bool isStrict = false;
};

} // namespace

std::vector<Edit> titleEdits(const Passage &passage, Translations translations) {
  std::vector<Edit> edits;
  for (const QuotedValue &value : passage.values)
    if (!value.isAttribute && translations[value.unit])
      edits.push_back({value.range.begin, value.range.end,
                       escapeTitle(spell(translations[value.unit]->target), value.quote)});
  return edits;
}

std::optional<Draft> writeInlines(const MarkdownBlock &block, const Passage &passage,
                                  Translations translations, const Copier &copier,
                                  const CmarkParser &parser) {
  return InlineWriter(block, passage, translations, copier).write(parser);
}

} // namespace heddle::runtime::markup
