// cmark-gfm's nodes are in the order of the text, and each kind has a known spelling. So a cursor
// that moves through the text as the tree is walked gives each node its exact place.

#include "runtime/documents/web/MarkdownInlines.h"

#include "runtime/documents/web/Cmark.h"
#include "runtime/documents/web/HtmlScanner.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <array>

namespace heddle::runtime::markup {
namespace {

/// The first byte of `set` from `from` on that no backslash escapes, or the end of the text.
std::size_t skipToUnescaped(std::string_view text, std::size_t from, std::string_view set) {
  while (from < text.size() && !isAmong(text[from], set))
    from += text[from] == '\\' && !isAmong(byteAt(text, from + 1), whiteSpace) ? 2 : 1;
  return std::min(from, text.size());
}

/// Reads a link's target and its title, if it has one, which are known to be well formed and to end
/// by `range.end`. Returns where they do.
std::size_t readTarget(Passage &passage, Range range) {
  const std::string_view text = std::string_view(passage.source).substr(0, range.end);
  const std::size_t begin = skipOver(text, range.begin, " \t\n\v\f");
  const bool hasBrackets = byteAt(text, begin) == '<';
  const std::size_t end = skipToUnescaped(text, begin, hasBrackets ? ">" : " \t\n");
  if (byteAt(text, begin + hasBrackets) == '#')
    passage.fragments.push_back({begin + hasBrackets + 1, end});

  const std::size_t opening = skipOver(text, end + hasBrackets, " \t\n");
  if (!isAmong(byteAt(text, opening), "\"'("))
    return opening;
  const char quote = text[opening] == '(' ? ')' : text[opening];
  const std::size_t closing = skipToUnescaped(text, opening + 1, {&quote, 1});
  if (closing == text.size())
    return closing;
  std::string title = decodeTitle(Range{opening, closing + 1}.of(text));
  std::ranges::replace(title, '\n', ' ');
  if (countLetters(title) > 0)
    passage.values.push_back({.range = {opening + 1, closing},
                              .quote = quote,
                              .isAttribute = false,
                              .source = {Piece::ofText(std::move(title))}});
  return closing + 1;
}

/// About how many steps cmark-gfm will spend on searches that fail, each of which goes through all
/// the markup that is still open, or through the rest of the text.
std::uint64_t estimateSearches(std::string_view text) {
  constexpr std::string_view delimiters = "*_~";
  std::array<std::uint64_t, delimiters.size()> open = {};
  std::uint64_t steps = 0, images = 0, runs = 0;
  const std::size_t lastOfAny = text.rfind('>'), lastInstruction = text.rfind("?>"),
                    lastSection = text.rfind("]]>");
  for (std::size_t i = 0; (i = skipTo(text, i, "*_~<[]!")) < text.size();) {
    const std::string_view rest = text.substr(i);
    std::size_t end = i + 1;
    if (const std::size_t kind = delimiters.find(text[i]); kind != nowhere) {
      end = skipOver(text, i, rest.substr(0, 1));
      ++runs;
      const bool mayClose = i > 0 && !isAmong(text[i - 1], whiteSpace);
      const bool mayOpen = end < text.size() && !isAmong(text[end], whiteSpace);
      if (text[i] == '_' && isAsciiAlphanumeric(byteAt(text, i - 1)) &&
          isAsciiAlphanumeric(byteAt(text, end))) {
        // Inside a word, it is no delimiter.
      } else if (mayClose && open[kind] > 0) {
        --open[kind];
      } else {
        steps += mayClose ? open[0] + open[1] + open[2] : 0;
        open[kind] += mayOpen;
      }
    } else if (rest.starts_with("<?") || rest.starts_with("<!")) {
      const std::size_t last = rest[1] == '?'            ? lastInstruction
                               : rest.starts_with("<![") ? lastSection
                                                         : lastOfAny;
      steps += last == nowhere || last < i ? rest.size() : 0;
    } else if (rest.starts_with("![")) {
      ++images;
    } else if (text[i] == '[') {
      // Only a link that begins with plain text is spared the search through earlier delimiters.
      steps += isAmong(byteAt(text, end), "\n`\\&<'\"-.[]!") ? runs : 0;
    } else if (text[i] == ']') {
      // It ends the last image, unless it has a bracket of its own.
      const std::size_t bracket = i == 0 ? nowhere : text.find_last_of("[]", i - 1);
      const bool endsLink = byteAt(text, bracket) == '[' && byteAt(text, bracket - 1) != '!';
      images -= !endsLink && images > 0;
      steps += images;
    }
    i = end;
  }
  return steps;
}

/// CommonMark has come to accept the comments that HTML does, such as "<!-- a -- b -->" and
/// "<!-->". This respells those, at the same length, as something that this cmark-gfm takes for
/// HTML.
std::string withPlainComments(std::string text) {
  for (std::size_t i = 0, end = 0; (i = text.find("<!--", end)) != nowhere;) {
    end = text.find("-->", i + 2);
    if (end == nowhere)
      break;
    if (end < i + 4)
      text[i + 1] = text[end + 1] = '?';
    for (i += 4; i < end; ++i)
      if (text[i] == '-' && text[i + 1] == '-' && text[i - 1] != '\\')
        text[i] = '.';
  }
  return text;
}

/// Whether a delimiter has a word outside it and a sign such as "€" inside. GitHub takes that for
/// emphasis and newer parsers do not, so it means the same to all only if it keeps its neighbours.
bool isDisputed(std::string_view text, Range delimiter, bool isOpening) {
  const std::size_t from = delimiter.begin - std::min<std::size_t>(delimiter.begin, 4);
  const char32_t before = (U' ' + decodeUtf8(Range{from, delimiter.begin}.of(text))).back();
  const char32_t after = at(decodeUtf8(text.substr(delimiter.end, 4)), 0);
  const char32_t inside = isOpening ? after : before;
  return isAlphanumeric(isOpening ? before : after) && inside >= 0x80 && !isAlphanumeric(inside) &&
         !isMark(inside);
}

std::string_view literalOf(const cmark_node &node) {
  return {reinterpret_cast<const char *>(node.as.literal.data),
          static_cast<std::size_t>(node.as.literal.len)};
}

class InlineReader {
public:
  explicit InlineReader(Passage &passage) : passage(passage), text(passage.source) {}

  bool read(const cmark_node &paragraph) {
    for (node = paragraph.first_child; node;) {
      if (enter()) {
        if (open.size() > maxDocumentDepth)
          return false;
        if (node->first_child) {
          node = node->first_child;
          continue;
        }
        leave();
      }
      while (!node->next && node->parent != &paragraph) {
        node = node->parent;
        leave();
      }
      node = node->next;
    }
    if (cursor < text.size())
      passage.addText({cursor, text.size()}, text.substr(cursor));
    return true;
  }

private:
  void add(Syntax syntax, Role role, std::size_t end) {
    passage.tokens.push_back({.syntax = syntax, .role = role, .range = {cursor, end}});
    cursor = end;
  }

  /// Returns whether the node begins a pair.
  bool enter() {
    switch (node->type) {
    case CMARK_NODE_TEXT:
      if (!readFootnoteMark())
        readText();
      return false;
    case CMARK_NODE_SOFTBREAK:
    case CMARK_NODE_LINEBREAK:
      readBreak();
      return false;
    case CMARK_NODE_CODE:
      add(Syntax::Verbatim, Role::Atom, endOfCode());
      return false;
    case CMARK_NODE_HTML_INLINE:
      passage.tokens.push_back(scanHtmlToken(text, {cursor, cursor + literalOf(*node).size()}));
      cursor = passage.tokens.back().range.end;
      return false;
    case CMARK_NODE_CUSTOM_INLINE: {
      // Attributes in braces belong to what they follow.
      const bool isAttributes = text[cursor] == '{' && isAmong(text[cursor + 1], "#:");
      add(Syntax::Extension, isAttributes ? Role::Anchor : Role::Atom, cursor + node->end_column);
      return false;
    }
    case CMARK_NODE_LINK:
      if (text[cursor] == '<') {
        add(Syntax::Verbatim, Role::Atom, skipTo(text, cursor, ">") + 1);
        return false;
      }
      add(Syntax::Link, Role::Opening, cursor + 1);
      passage.tokens.back().standsAlone = true;
      break;
    case CMARK_NODE_IMAGE:
      // An image inside an image is only more of its description.
      add(Syntax::Image, openImages++ == 0 ? Role::Atom : Role::Opening, cursor + 2);
      break;
    case CMARK_NODE_EMPH:
    case CMARK_NODE_STRONG:
      add(Syntax::Emphasis, Role::Opening, cursor + (node->type == CMARK_NODE_EMPH ? 1 : 2));
      break;
    default:
      add(Syntax::Emphasis, Role::Opening, skipOver(text, cursor, "~"));
    }
    open.push_back(passage.tokens.size() - 1);
    return true;
  }

  void leave() {
    const std::size_t first = open.back();
    open.pop_back();
    const Token opening = passage.tokens[first];
    const Role role = opening.role == Role::Atom ? Role::Atom : Role::Closing;
    if (opening.syntax == Syntax::Emphasis) {
      add(Syntax::Emphasis, role, cursor + opening.range.of(text).size());
      if (isDisputed(text, opening.range, true) ||
          isDisputed(text, passage.tokens.back().range, false))
        passage.tokens[first].role = passage.tokens.back().role = Role::Boundary;
    } else {
      // Only the parser knows whether the brackets that follow are the link's.
      const Range tail{cursor, firstColumn + node->end_column};
      const bool isInline = tail.of(text).starts_with("](");
      if (isInline)
        readTarget(passage, {tail.begin + 2, tail.end - 1});
      const bool hasLabel = skipOver(tail.of(text), 0, "[] \t\n") < tail.of(text).size();
      add(hasLabel ? opening.syntax : Syntax::Shortcut, role, tail.end);
      openImages -= opening.syntax == Syntax::Image;
    }
    passage.tokens[first].partner = passage.tokens.size() - 1;
    passage.tokens.back().partner = first;
  }

  void readText() {
    const std::string_view literal = literalOf(*node);
    if (literal.empty())
      return;
    Range range{cursor, cursor + literal.size()};
    // A reference is the only text at "&" that the parser has to allocate.
    const bool isReference = text[cursor] == '&' && node->as.literal.alloc;
    const bool isEscape =
        text[cursor] == '\\' && literal.size() == 1 && byteAt(text, cursor + 1) == literal.front();
    if (isReference || isEscape) {
      range.end = isEscape ? cursor + 2 : skipTo(text, cursor, ";") + 1;
      const std::u32string codes = decodeUtf8(literal);
      if (codes[0] == ' ' || isControl(codes[0]))
        return add(Syntax::Verbatim, Role::Atom, range.end);
      if (codes.size() == 1)
        passage.spellings.emplace(codes[0], range.of(text));
      passage.addText(range, literal);
    } else if (!passage.tokens.empty() && passage.tokens.back().syntax == Syntax::Extension &&
               isAsciiLetter(text[passage.tokens.back().range.begin]) &&
               skipOver(literal, 0, "*_~") == literal.size()) {
      // A bare address does not link these at its end, but would if they were escaped.
      passage.tokens.back().range.end = range.end;
    } else {
      const Range words = trim(text, range);
      for (const Range part : {Range{range.begin, words.begin}, words, Range{words.end, range.end}})
        if (part.end > part.begin)
          passage.addText(part, part.of(text));
    }
    cursor = range.end;
  }

  /// Reads "[^label]", which comes as several texts.
  bool readFootnoteMark() {
    if (literalOf(*node) != "[" || text.substr(cursor, 2) != "[^")
      return false;
    std::size_t end = cursor + 1;
    for (const cmark_node *next = node->next; next && next->type == CMARK_NODE_TEXT;
         next = next->next) {
      const std::string_view part = literalOf(*next);
      if (part.find_first_of("[ \t&\\") != nowhere || !text.substr(end).starts_with(part))
        break;
      end += part.size();
      if (part == "]" && end > cursor + 3) {
        add(Syntax::Verbatim, Role::Anchor, end);
        node = next;
        return true;
      }
    }
    return false;
  }

  void readBreak() {
    const std::size_t end = skipTo(text, cursor, "\n") + 1;
    if (text[cursor] != '\\')
      firstColumn = end;
    if (node->type == CMARK_NODE_SOFTBREAK)
      add(Syntax::SoftBreak, Role::Break, end);
    else
      add(Syntax::HardBreak, Role::Boundary, end);
  }

  [[nodiscard]] std::size_t endOfCode() const {
    const std::size_t ticks = skipOver(text, cursor, "`") - cursor;
    Range run{cursor, cursor + ticks};
    do {
      run.begin = skipTo(text, run.end, "`");
      run.end = skipOver(text, run.begin, "`");
    } while (run.end - run.begin != ticks && run.end < text.size());
    return run.end;
  }

  Passage &passage;
  std::string_view text;
  const cmark_node *node = nullptr;
  std::size_t cursor = 0;
  /// Where the parser counts columns from. It notices no line that ends in a backslash, in code, in
  /// a tag or in a link's target.
  std::size_t firstColumn = 0;
  std::vector<std::size_t> open;
  int openImages = 0;
};

} // namespace

bool readInlines(Passage &passage, const CmarkParser &parser) {
  if (estimateSearches(passage.source) > std::uint64_t{maxDocumentDepth} * passage.source.size())
    return false;
  CmarkArena arena;
  return InlineReader(passage).read(parser.parseInlines(withPlainComments(passage.source), arena));
}

void readDefinitions(Passage &passage) {
  const std::string_view text = passage.source;
  for (std::size_t i = 0; (i = skipToUnescaped(text, i, "]")) < text.size();)
    i = readTarget(passage, {i + 2, text.size()});
}

} // namespace heddle::runtime::markup
