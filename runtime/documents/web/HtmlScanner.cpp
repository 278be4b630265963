#include "runtime/documents/web/HtmlScanner.h"

#include "runtime/documents/web/HtmlTree.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime::markup {
namespace {

constexpr std::string_view voidElements =
    "area base basefont bgsound br col embed frame hr image "
    "img input isindex keygen link meta param source track wbr";
/// The elements of SVG and MathML that may hold HTML.
constexpr std::string_view integrationPoints =
    "annotation-xml desc foreignobject mi mn mo ms mtext title";
/// The tags of HTML that end a picture or a formula that was not closed.
constexpr std::string_view breakouts =
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li "
    "listing menu meta nobr ol p pre ruby s small span strike strong sub sup table td tt u ul var";
constexpr std::string_view endOfName = " \t\n\r\f/>";

/// The end of what may be a character reference at `begin`.
std::size_t endOfReference(std::string_view text, std::size_t begin) {
  std::size_t end = begin + 1;
  if (byteAt(text, end) != '#') {
    while (isAsciiAlphanumeric(byteAt(text, end)))
      ++end;
  } else if (isAmong(byteAt(text, ++end), "xX")) {
    end = skipOver(text, end + 1, "0123456789abcdefABCDEF");
  } else {
    end = skipOver(text, end, "0123456789");
  }
  return end + (byteAt(text, end) == ';');
}

enum class TextPlace : std::uint8_t { Content, Attribute, AttributeWithLines };

/// Adds tokens for the text at `range`, with each stretch of white space as one character.
void scanText(Passage &passage, Range range, TextPlace place, ReferenceDecoder &references) {
  const std::string_view text = std::string_view(passage.source).substr(0, range.end);
  const auto add = [&](Range part, std::string_view decoded) {
    passage.addText(part, decoded);
    if (Token &last = passage.tokens.back(); last.syntax == Syntax::Space)
      last.text = place == TextPlace::AttributeWithLines && isAmong('\n', last.text) ? "\n" : " ";
  };
  for (Range part{range.begin, 0}; part.begin < range.end; part.begin = part.end) {
    if (text[part.begin] != '&') {
      part.end = isAmong(text[part.begin], whiteSpace) ? skipOver(text, part.begin, whiteSpace)
                                                       : skipTo(text, part.begin, " \t\n\r\f&");
      add(part, part.of(text));
      continue;
    }
    part.end = endOfReference(text, part.begin);
    const std::string_view reference = part.of(text);
    const bool isInAttribute = place != TextPlace::Content;
    const bool isParameter = isInAttribute && byteAt(text, part.end) == '=' &&
                             !reference.ends_with(';') && !reference.starts_with("&#");
    const std::string decoded = isParameter ? std::string(reference) : references.decode(reference);
    // The document type of XHTML may define entities of its own.
    if (decoded == reference && reference.size() > 2 && reference.ends_with(';')) {
      passage.tokens.push_back({.syntax = Syntax::Verbatim, .role = Role::Atom, .range = part});
      continue;
    }
    if (const std::u32string codes = decodeUtf8(decoded);
        codes.size() == 1 && reference.ends_with(';'))
      passage.spellings.emplace(codes[0], reference);
    add(part, decoded);
  }
}

class HtmlScanner {
public:
  explicit HtmlScanner(std::string_view source)
      : source(source), isXml(source.starts_with("<?xml")), lastInstructionEnd(source.rfind("?>")),
        lastSectionEnd(source.rfind("]]>")) {}

  void scan(Passage &passage) {
    ReferenceDecoder references(/*isInAttribute=*/false);
    for (std::size_t done = 0; done < source.size();) {
      const std::size_t begin = findMarkup(done);
      scanText(passage, {done, begin}, TextPlace::Content, references);
      if (begin == source.size())
        break;
      const Token token = markupAt(begin);
      passage.tokens.push_back(token);
      done = token.range.end;
      if (token.syntax != Syntax::StartTag || token.isEmptyElement)
        continue;
      const Range contents{done, endOfContents(token.text, done)};
      if (token.text == "title")
        scanText(passage, contents, TextPlace::Content, references);
      else if (contents.end > contents.begin)
        passage.tokens.push_back(
            {.syntax = Syntax::Verbatim, .role = Role::Atom, .range = contents});
      done = contents.end;
    }
  }

  Token markupAt(std::size_t begin) {
    const bool isEnd = source[begin + 1] == '/';
    if (!isAsciiLetter(byteAt(source, begin + 1 + isEnd)))
      return declarationAt(begin);
    const Attributes attributes(source, begin);
    if (attributes.tagEnd == nowhere)
      return {.syntax = Syntax::Verbatim, .role = Role::Boundary, .range = {begin, source.size()}};
    std::string name = lowerAscii(Range{begin + 1 + isEnd, attributes.nameEnd}.of(source));
    isXml = isXml || (name == "html" && attributes.find("xmlns"));
    const bool isEmpty = isListed(name, voidElements) ||
                         (attributes.closesItself && (isXml || isListed(name, foreignElements)));
    return {.syntax = isEnd ? Syntax::EndTag : Syntax::StartTag,
            .role = Role::Boundary,
            .range = {begin, attributes.tagEnd},
            .text = std::move(name),
            .isEmptyElement = isEmpty && !isEnd};
  }

private:
  [[nodiscard]] std::size_t findMarkup(std::size_t from) const {
    for (; (from = source.find('<', from)) != nowhere; ++from)
      if (const char next = byteAt(source, from + 1); isAsciiLetter(next) || isAmong(next, "/!?"))
        return from;
    return source.size();
  }

  [[nodiscard]] std::size_t after(std::string_view mark, std::size_t from) const {
    const std::size_t found = source.find(mark, from);
    return found == nowhere ? nowhere : found + mark.size();
  }

  [[nodiscard]] std::size_t endOfComment(std::size_t begin) const {
    for (std::size_t i = begin + 2; (i = source.find("--", i)) != nowhere; ++i)
      if (byteAt(source, i + 2) == '>' || (i >= begin + 4 && source.substr(i + 2, 2) == "!>"))
        return after(">", i);
    return nowhere;
  }

  /// A comment, a document type, a processing instruction or a CDATA section.
  [[nodiscard]] Token declarationAt(std::size_t begin) const {
    const std::string_view rest = source.substr(begin);
    const auto comesLater = [&](std::size_t last) { return last != nowhere && last > begin; };
    std::size_t end = after(">", begin);
    Role role = Role::Boundary;
    if (rest.starts_with("<!--")) {
      end = endOfComment(begin);
      role = end == nowhere ? Role::Boundary : Role::Anchor;
    } else if (rest.starts_with("<?") && comesLater(lastInstructionEnd)) {
      // A browser ends it at the first ">", and so may find tags in the rest.
      role = end == after("?>", begin) ? Role::Atom : Role::Boundary;
      end = after("?>", begin);
    } else if (rest.starts_with("<![CDATA[") && comesLater(lastSectionEnd)) {
      end = after("]]>", begin);
    } else if (isXml && comesLater(lastSubsetEnd) && rest.starts_with("<!DOCTYPE") &&
               byteAt(source, skipTo(source, begin, "[>")) == '[') {
      end = after("]>", begin);
    }
    return {
        .syntax = Syntax::Verbatim, .role = role, .range = {begin, std::min(end, source.size())}};
  }

  /// Whether `start`, which is "<" or "</" and a name, begins a tag at `offset`.
  [[nodiscard]] bool hasTagAt(std::size_t offset, std::string_view start) const {
    return lowerAscii(source.substr(offset, start.size())) == start &&
           isAmong(byteAt(source, offset + start.size()), endOfName);
  }

  /// Where the contents of an element end, if they are not HTML.
  std::size_t endOfContents(const std::string &name, std::size_t from) {
    if (isListed(name, foreignElements))
      return endOfForeign(name, from);
    if (name != "title" && !isListed(name, rawElements))
      return from;
    // Inside "<!--", a script may write a script of its own, whose end tag does not end the first.
    bool isEscaped = false, isNested = false;
    const std::string endTag = "</" + name;
    for (std::size_t i = from; name != "plaintext" && (i = skipTo(source, i, "<-")) < source.size();
         ++i) {
      if (source.substr(i, 3) == "-->")
        isEscaped = isNested = false;
      else if (source.substr(i, 4) == "<!--")
        isEscaped = name == "script" && !isXml;
      else if (isEscaped && hasTagAt(i, "<script"))
        isNested = true;
      else if (hasTagAt(i, endTag) && !std::exchange(isNested, false))
        return i;
    }
    return source.size();
  }

  std::size_t endOfForeign(const std::string &name, std::size_t from) {
    std::int64_t depth = 1, htmlDepth = 0;
    while ((from = findMarkup(from)) < source.size()) {
      const Token tag = markupAt(from);
      const bool isEmpty = tag.range.of(source).ends_with("/>");
      const int step = tag.syntax == Syntax::EndTag ? -1 : isEmpty ? 0 : 1;
      depth += tag.text == name ? step : 0;
      htmlDepth += isListed(tag.text, integrationPoints) ? step : 0;
      if (depth == 0 || (htmlDepth <= 0 && isListed(tag.text, breakouts)))
        break;
      from = tag.range.end;
    }
    return from;
  }

  std::string_view source;
  bool isXml;
  /// These spare a search to the end of the file for each declaration that is never closed.
  std::size_t lastInstructionEnd, lastSectionEnd, lastSubsetEnd = source.rfind("]>");
};

} // namespace

void scanHtml(Passage &passage) { HtmlScanner(passage.source).scan(passage); }

Token scanHtmlToken(std::string_view source, Range range) {
  Token token = HtmlScanner(range.of(source)).markupAt(0);
  token.range = range;
  return token;
}

Attributes::Attributes(std::string_view source, std::size_t begin)
    : nameEnd(skipTo(source, begin + 2, endOfName)), source(source) {
  for (std::size_t i = nameEnd; i < source.size();) {
    const std::size_t name = skipOver(source, i, " \t\n\r\f/");
    if (byteAt(source, name) == '>') {
      closesItself = name > i && source[name - 1] == '/';
      tagEnd = name + 1;
      return;
    }
    i = skipTo(source, name + 1, " \t\n\r\f/>=");
    Attribute attribute{.name = lowerAscii(Range{name, i}.of(source)), .value = {i, i}, .quote = 0};
    if (const std::size_t sign = skipOver(source, i, whiteSpace); byteAt(source, sign) == '=') {
      const std::size_t value = skipOver(source, sign + 1, whiteSpace);
      if (isAmong(byteAt(source, value), "\"'")) {
        attribute.quote = source[value];
        attribute.value = {value + 1, skipTo(source, value + 1, source.substr(value, 1))};
      } else {
        attribute.value = {value, skipTo(source, value, " \t\n\r\f>")};
      }
      i = attribute.value.end + (attribute.quote != 0);
    }
    attributes.push_back(std::move(attribute));
  }
}

const Attributes::Attribute *Attributes::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::string Attributes::keyword(std::string_view name) const {
  const Attribute *attribute = find(name);
  return attribute ? lowerAscii(trim(source, attribute->value).of(source)) : "";
}

Phrase readAttribute(std::string_view value, bool keepsLines, Spellings &spellings) {
  Passage passage{.source = std::string(value)};
  ReferenceDecoder references(/*isInAttribute=*/true);
  scanText(passage, {0, value.size()},
           keepsLines ? TextPlace::AttributeWithLines : TextPlace::Attribute, references);
  spellings.merge(passage.spellings);
  Phrase phrase;
  for (const Token &token : passage.tokens) {
    if (token.role == Role::Atom)
      phrase.push_back({.kind = Piece::Kind::Atom, .text = std::string(token.range.of(value))});
    else
      appendText(phrase, token.text);
  }
  return phrase;
}

} // namespace heddle::runtime::markup
