#include "runtime/documents/web/MarkdownEscapes.h"

#include "runtime/documents/web/Cmark.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime::markup {
namespace {

/// Whether the character at `i` could be syntax. Other markup may touch the text's edges.
bool isSyntax(Text text, std::size_t i, TextContext context) {
  constexpr char32_t markup = '*';
  const char32_t before = i > 0 ? text[i - 1] : context.followsSpace ? ' ' : markup;
  const char32_t after = i + 1 < text.size() ? text[i + 1] : context.precedesSpace ? ' ' : markup;
  const bool isAlone = before == ' ' && after == ' ';
  switch (text[i]) {
  case '`':
    return true;
  case '\\':
    return !isAlphanumeric(after);
  case '*':
    return !isAlone;
  case '_':
    return !isAlone && !(isAlphanumeric(before) && isAlphanumeric(after));
  case '<':
    return after != ' ' && (context.isStrict || isLetter(after) || isOneOf(after, U"/!?"));
  case '&':
    return at(text, skip(text, i + 1, [](char32_t c) { return isAlphanumeric(c) || c == '#'; })) ==
           ';';
  case '[':
  case ']':
  case '$':
  case '{':
  case '~':
    return context.isStrict;
  case ':':
    return context.isStrict && after != ' ';
  case '.':
    return context.isStrict && text.substr(0, i).ends_with(U"www");
  case '(':
    return context.isStrict && i == 0 && !context.followsSpace;
  default:
    return false;
  }
}

bool beginsHtmlBlock(std::string_view line) {
  CmarkParser parser(line.size());
  return parser.feed(line).root->first_child->type == CMARK_NODE_HTML_BLOCK;
}

} // namespace

std::string escapeMarkdown(std::string_view text, const Spellings &spellings, TextContext context) {
  const std::u32string codes = decodeUtf8(text);
  std::string escaped;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const char32_t c = codes[i];
    // Where the source escapes one of these, its author may have another dialect in mind.
    if (const auto spelling = spellings.find(c);
        spelling != spellings.end() && (c >= 0x80 || isOneOf(c, U"[]<>{}$~"))) {
      escaped += spelling->second;
    } else if (!isSyntax(codes, i, context)) {
      appendUtf8(escaped, c);
    } else if (c == '<' || c == '&') {
      escaped += c == '<' ? "&lt;" : "&amp;";
    } else {
      // Before the bar of a table, even an escaped backslash would escape that.
      escaped +=
          c == '\\' && i + 1 == codes.size() ? "&#92;" : std::string{'\\', static_cast<char>(c)};
    }
  }
  return escaped;
}

std::string escapeTitle(std::string_view text, char quote) {
  const std::u32string codes = decodeUtf8(text);
  std::string escaped;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const char32_t c = codes[i];
    if (c == '\\')
      escaped += i + 1 == codes.size() ? "&#92;" : "\\\\";
    else if (c == '&' && isSyntax(codes, i, {}))
      escaped += "&amp;";
    else if (c == static_cast<char32_t>(quote) || (c == '(' && quote == ')'))
      escaped += {'\\', static_cast<char>(c)};
    else
      appendUtf8(escaped, isControl(c) ? ' ' : c);
  }
  return escaped;
}

bool looksLikeRule(std::string_view line) {
  const auto hasOnly = [&](std::string_view set) { return skipOver(line, 0, set) == line.size(); };
  return hasOnly("= \t") || hasOnly("*_ \t") || (hasOnly("-|: \t\v\f") && isAmong('-', line));
}

bool beginsBlock(std::string_view line) {
  const auto endsWord = [&](std::size_t i) { return i >= line.size() || isAmong(line[i], " \t"); };
  const std::size_t run = skipOver(line, 0, line.substr(0, 1));
  const std::size_t digits = skipOver(line, 0, "0123456789");
  switch (byteAt(line, 0)) {
  case '>':
    return true;
  case '#':
    return run <= 6 && endsWord(run);
  case '-':
  case '+':
  case '*':
    return endsWord(1);
  case '~':
    return run >= 3;
  case '`':
    return run >= 3 && !isAmong('`', line.substr(run));
  case '<':
    return beginsHtmlBlock(line);
  case '[':
    return line.starts_with("[^") && line.substr(skipTo(line, 0, "]"), 2) == "]:";
  default:
    return digits > 0 && isAmong(byteAt(line, digits), ".)") && endsWord(digits + 1);
  }
}

bool beginsWithLabel(std::string_view paragraph) {
  if (!paragraph.starts_with('['))
    return false;
  std::size_t end = 1;
  while (byteAt(paragraph, end = skipTo(paragraph, end, "]\\")) == '\\')
    end += 2;
  if (end == paragraph.size() || isAmong(byteAt(paragraph, end + 1), "(["))
    return false;
  return byteAt(paragraph, end + 1) == ':' || (end == 2 && isAmong(paragraph[1], " xX")) ||
         (paragraph[1] == '!' && isAsciiLetter(paragraph[2]));
}

} // namespace heddle::runtime::markup
