#include "runtime/documents/web/HtmlElements.h"

#include "runtime/documents/web/HtmlScanner.h"
#include "runtime/documents/web/HtmlTree.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime::markup {
namespace {

/// The standard elements that are part of a sentence. So is any element of an author's own.
constexpr std::string_view inlineElements =
    "a abbr acronym b bdi bdo big blink cite code data del dfn em embed font i image img input ins "
    "kbd label mark math meter nobr output progress q rb rp rt ruby s samp small span strike "
    "strong "
    "sub sup svg time tt u var wbr";
/// The elements that take a word's part though they hold no text.
constexpr std::string_view objectElements = "embed image img input math meter output progress svg";
constexpr std::string_view translatedAttributes[] = {"alt",
                                                     "aria-description",
                                                     "aria-label",
                                                     "aria-placeholder",
                                                     "aria-roledescription",
                                                     "aria-valuetext",
                                                     "label",
                                                     "placeholder",
                                                     "title"};
constexpr std::string_view translatedMetadata =
    "description og:description og:image:alt og:title "
    "twitter:description twitter:image:alt twitter:title";

bool isInline(std::string_view name) {
  return isStandardElement(name) ? isListed(name, inlineElements)
                                 : !isListed(name, "dialog search");
}

/// `quote` is the mark around an attribute's value, or NUL outside one.
std::string escapeHtml(std::string_view text, char quote, const Spellings &spellings,
                       HtmlStyle style) {
  std::string escaped;
  for (const char32_t c : decodeUtf8(text)) {
    const auto spelling = spellings.find(c);
    if (c == '&' || c == '<' || c == '>')
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    else if (quote != 0 && (c == static_cast<char32_t>(quote) || c == '\n'))
      escaped += c == '"' ? "&quot;" : c == '\'' ? "&#39;" : "&#10;";
    else if (isControl(c))
      escaped += ' ';
    else if (c >= 0x80 && spelling != spellings.end())
      escaped += spelling->second;
    else if (c >= 0x80 && style.isAsciiOnly)
      escaped += fmt::format("&#{};", static_cast<std::uint32_t>(c));
    else
      appendUtf8(escaped, c);
  }
  return escaped;
}

class ElementReader {
public:
  ElementReader(Passage &passage, std::string_view targetLanguage)
      : passage(passage), tokens(passage.tokens), targetLanguage(targetLanguage) {}

  void read() {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].syntax == Syntax::StartTag) {
        assignRole(i);
        readAttributes(i);
      }
      count(tokens[i]);
    }
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      Token &token = tokens[i];
      if (token.syntax == Syntax::StartTag && token.role == Role::Opening)
        token.role = roleOfPair(i);
      if (token.syntax == Syntax::StartTag && passage.endOfPiece(i) > i)
        tokens[token.partner].role = token.role;
      if (token.role == Role::Text && !token.scope.translatesText())
        token.role = Role::Boundary;
    }
  }

private:
  /// Running totals, so that what an element holds is known without a search.
  struct Counts {
    std::size_t letters = 0, boundaries = 0, contents = 0;
  };

  void count(const Token &token) {
    Counts next = before.back();
    if (token.role == Role::Text && token.scope.translatesText())
      next.letters += countLetters(token.text);
    next.boundaries += token.role == Role::Boundary;
    next.contents += token.role != Role::Opening && token.role != Role::Closing;
    before.push_back(next);
  }

  /// A tag without a partner stays a boundary, since no text may move into or out of its element.
  void assignRole(std::size_t i) {
    Token &tag = tokens[i];
    if (!isInline(tag.text))
      return;
    if (tag.isEmptyElement)
      tag.role = isListed(tag.text, objectElements) || !isStandardElement(tag.text) ? Role::Atom
                                                                                    : Role::Anchor;
    // A link inside a link ends the outer one.
    if (tag.partner == nowhere || (tag.text == "a" && i < endOfLink))
      return;
    if (tag.text == "a")
      endOfLink = tag.partner;
    tag.role = Role::Opening;
    tokens[tag.partner].role = Role::Closing;
    tag.standsAlone = isListed(tag.text, "a label") || !isStandardElement(tag.text);
  }

  /// Whether an element is a pair around words, or one piece with all that it holds.
  [[nodiscard]] Role roleOfPair(std::size_t i) const {
    const Token &tag = tokens[i];
    const Counts &first = before[i + 1], &last = before[tag.partner];
    const std::size_t letters = last.letters - first.letters;
    if (last.boundaries > first.boundaries)
      return Role::Opening;
    if (isListed(tag.text, "rp rt") || (isListed(tag.text, "sub sup") && letters <= 1))
      return Role::Anchor;
    if (last.contents == first.contents)
      return isListed(tag.text, objectElements) ? Role::Atom : Role::Anchor;
    if ((letters == 0 && !tag.scope.translatesText()) || (tag.text == "a" && showsItsAddress(i)))
      return Role::Atom;
    return Role::Opening;
  }

  [[nodiscard]] bool showsItsAddress(std::size_t link) const {
    std::string text;
    for (std::size_t i = link + 1; i < tokens[link].partner; ++i)
      if (tokens[i].syntax == Syntax::Text)
        text += tokens[i].range.of(passage.source);
    return text.find("://") != nowhere &&
           lowerAscii(text) == Attributes(passage.source, tokens[link].range.begin).keyword("href");
  }

  void readAttributes(std::size_t i) {
    const Token &tag = tokens[i];
    const Attributes attributes(passage.source, tag.range.begin);
    if (const auto *target = attributes.find("href");
        target && target->value.of(passage.source).starts_with('#'))
      passage.fragments.push_back({target->value.begin + 1, target->value.end});
    if (!tag.scope.translatesAttributes())
      return;
    // The title of a style sheet is the name of its set.
    if (!isListed(tag.text, "link style"))
      for (const std::string_view name : translatedAttributes)
        addValue(attributes.find(name));
    if (tag.text == "input" && isListed(attributes.keyword("type"), "button reset submit"))
      addValue(attributes.find("value"));
    if (tag.text == "meta" && (isListed(attributes.keyword("name"), translatedMetadata) ||
                               isListed(attributes.keyword("property"), translatedMetadata)))
      addValue(attributes.find("content"));
    if (tag.scope.isCode)
      return;
    if (tag.text == "option" && !attributes.find("value"))
      keepSubmittedValue(i, attributes.nameEnd);
    for (const std::string_view name : {"lang", "xml:lang"})
      if (!attributes.keyword(name).empty() && !targetLanguage.empty())
        replaceLanguage(*attributes.find(name));
  }

  void replaceLanguage(const Attributes::Attribute &attribute) {
    const std::string tag =
        escapeHtml(targetLanguage, attribute.quote ? attribute.quote : '"', {}, {});
    passage.consequences.push_back(
        {attribute.value.begin, attribute.value.end, attribute.quote ? tag : '"' + tag + '"'});
  }

  void addValue(const Attributes::Attribute *attribute) {
    if (!attribute)
      return;
    const Range range = trim(passage.source, attribute->value);
    Phrase source =
        readAttribute(range.of(passage.source), attribute->name == "title", passage.spellings);
    if (hasLetters(source))
      passage.values.push_back({.range = range,
                                .quote = attribute->quote,
                                .isAttribute = true,
                                .source = std::move(source)});
  }

  /// An option without a value submits its text, so it gets the source's text as its value.
  void keepSubmittedValue(std::size_t option, std::size_t offset) {
    std::string text;
    for (std::size_t i = option + 1; i < tokens.size(); ++i) {
      const Token &token = tokens[i];
      if (token.syntax == Syntax::Text || token.syntax == Syntax::Space)
        text += token.text;
      else if (!token.text.empty() && !isInline(token.text))
        break;
    }
    if (countLetters(text) == 0)
      return;
    const std::string value = escapeHtml(trim(text, {0, text.size()}).of(text), '"',
                                         passage.spellings, {.isAsciiOnly = true});
    passage.consequences.push_back({offset, offset, fmt::format(" value=\"{}\"", value)});
  }

  Passage &passage;
  std::vector<Token> &tokens;
  std::string_view targetLanguage;
  std::vector<Counts> before = {{}};
  std::size_t endOfLink = 0;
};

} // namespace

void pairTags(Passage &passage) {
  // An end tag looks past only so many open tags, which keeps stray ones cheap.
  constexpr std::size_t reach = 16;
  std::vector<Token> &tokens = passage.tokens;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token &token = tokens[i];
    if (token.syntax == Syntax::EndTag) {
      const std::size_t farthest = open.size() - std::min(open.size(), reach);
      for (std::size_t n = open.size(); n-- > farthest;) {
        if (tokens[open[n]].syntax != Syntax::StartTag)
          break;
        if (tokens[open[n]].text == token.text) {
          token.partner = open[n];
          tokens[open[n]].partner = i;
          open.resize(n);
          break;
        }
      }
    } else if (token.partner < i) {
      while (!open.empty() && open.back() >= token.partner)
        open.pop_back();
    } else if (token.partner != nowhere ||
               (token.syntax == Syntax::StartTag && !token.isEmptyElement)) {
      open.push_back(i);
    }
  }
}

void readElements(Passage &passage, std::string_view targetLanguage) {
  ElementReader(passage, targetLanguage).read();
}

std::vector<Edit> attributeEdits(const Passage &passage, Translations translations,
                                 HtmlStyle style) {
  std::vector<Edit> edits = passage.consequences;
  for (const QuotedValue &value : passage.values) {
    if (!value.isAttribute || !translations[value.unit])
      continue;
    std::string text;
    for (const Piece &piece : translations[value.unit]->target)
      text +=
          piece.kind == Piece::Kind::Text
              ? escapeHtml(piece.text, value.quote ? value.quote : '"', passage.spellings, style)
              : piece.text;
    edits.push_back({value.range.begin, value.range.end, value.quote ? text : '"' + text + '"'});
  }
  return edits;
}

Draft writeHtml(const Passage &passage, Translations translations, const Copier &copier,
                HtmlStyle style) {
  const auto rangeOf = [&](std::size_t first, std::size_t last) {
    return Range{passage.tokens[first].range.begin, passage.tokens[last].range.end};
  };
  Draft draft;
  std::size_t done = 0;
  for (const Run &run : passage.runs) {
    if (!translations[run.unit])
      continue;
    const Range range = rangeOf(run.tokens.begin, run.tokens.end - 1);
    copier.copy({done, range.begin}, draft);
    const std::size_t begin = draft.text.size();
    for (const Piece &piece : translations[run.unit]->target) {
      if (piece.kind == Piece::Kind::Text)
        draft.text += escapeHtml(piece.text, 0, passage.spellings, style);
      else
        copier.copy(rangeOf(piece.id, passage.endOfPiece(piece.id)), draft);
    }
    // In Markdown, a blank line would end the HTML.
    if (skipOver(draft.text, begin, " ") == draft.text.size())
      draft.text += "&#32;";
    done = range.end;
  }
  copier.copy({done, passage.source.size()}, draft);
  return draft;
}

} // namespace heddle::runtime::markup
