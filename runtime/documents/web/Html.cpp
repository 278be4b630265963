// Whole pages and fragments of HTML and XHTML.

#include "runtime/documents/Readers.h"
#include "runtime/documents/web/HtmlElements.h"
#include "runtime/documents/web/HtmlScanner.h"
#include "runtime/documents/web/HtmlTree.h"

#include <memory>

namespace heddle::runtime {
namespace markup {
namespace {

/// The value that follows `key` and "=" in `text`, as in "text/html; charset=utf-8".
std::string parameterOf(std::string_view text, std::string_view key) {
  const std::size_t found = text.find(key);
  if (found == nowhere)
    return "";
  const std::size_t begin = skipOver(text, found + key.size(), " \t\n\r=\"'");
  return lowerAscii(Range{begin, skipTo(text, begin, " \t\n\r;\"'?>")}.of(text));
}

/// The name of the encoding that a token declares, or an empty one.
std::string declaredEncoding(const Token &token, std::string_view source) {
  if (token.range.begin == 0 && source.starts_with("<?xml"))
    return parameterOf(token.range.of(source), "encoding");
  if (token.syntax != Syntax::StartTag || token.text != "meta")
    return "";
  const Attributes attributes(source, token.range.begin);
  return attributes.keyword("http-equiv") == "content-type"
             ? parameterOf(attributes.keyword("content"), "charset")
             : attributes.keyword("charset");
}

/// New text must come out right in whatever encoding a browser will take the page to have.
HtmlStyle styleOf(const Passage &page, const LineIndex &lines) {
  bool isWhole = false, showsUtf8 = page.source.starts_with("<?xml");
  for (const Token &token : page.tokens) {
    const std::string_view spelling = token.range.of(page.source);
    const std::string encoding = declaredEncoding(token, page.source);
    // A page that says UTF-16 either has a byte-order mark or is read as UTF-8.
    if (isListed(encoding, "utf-8 utf8 utf-16 utf-16be utf-16le"))
      return {};
    if (!encoding.empty() && !isAscii(page.source))
      throw MalformedDocument("line {}: the page declares the encoding {:.40}, but is saved as "
                              "Unicode; declare utf-8 instead",
                              lines.lineAt(token.range.begin), encoding);
    if (!encoding.empty())
      return {.isAsciiOnly = true};
    isWhole = isWhole || lowerAscii(spelling.substr(0, 9)) == "<!doctype" ||
              (token.syntax == Syntax::StartTag && isListed(token.text, "body head html title"));
    showsUtf8 = showsUtf8 || (token.syntax == Syntax::Text && !isAscii(spelling));
  }
  return {.isAsciiOnly = isWhole && !showsUtf8};
}

std::string languageOf(const Passage &page) {
  for (const Token &token : page.tokens)
    if (token.syntax == Syntax::StartTag && token.text == "html")
      return Attributes(page.source, token.range.begin).keyword("lang");
  return "";
}

Document readPage(std::string text, const DocumentLanguages &languages, bool isDecoded) {
  const auto page = std::make_shared<Passage>(Passage{.source = std::move(text)});
  const LineIndex lines(page->source);
  scanHtml(*page);
  const HtmlStyle style = isDecoded ? HtmlStyle() : styleOf(*page, lines);

  std::vector<PlacedToken> tokens;
  for (Token &token : page->tokens)
    if (token.syntax != Syntax::Space)
      tokens.push_back({&token, page->source, lines.lineAt(token.range.begin)});
  markScopes(tokens, {}, languages.source.empty() ? languageOf(*page) : languages.source);
  std::vector<FormatWarning> warnings;
  warnOfKeptText(tokens, warnings);
  pairTags(*page);
  readElements(*page, languages.target);

  Document document;
  page->addUnits(document.units, [&](std::size_t offset) { return lines.lineAt(offset); });
  document.write = [page, style, warnings](Translations translations) -> WrittenDocument {
    if (std::ranges::none_of(translations, [](const auto &each) { return each.has_value(); }))
      return {page->source, warnings};
    const Copier copier(page->source, attributeEdits(*page, translations, style));
    return {writeHtml(*page, translations, copier, style).text, warnings};
  };
  return document;
}

} // namespace
} // namespace markup

Document readHtml(std::string text, const DocumentLanguages &languages) {
  return markup::readPage(std::move(text), languages, /*isDecoded=*/false);
}

Document readDecodedHtml(std::string text, const DocumentLanguages &languages) {
  return markup::readPage(std::move(text), languages, /*isDecoded=*/true);
}

} // namespace heddle::runtime
