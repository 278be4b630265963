#include "runtime/documents/web/Cmark.h"

#include "runtime/documents/web/Passage.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm/inlines.h>

#include <array>
#include <cstring>

namespace heddle::runtime::markup {
namespace {

/// cmark-gfm gives its allocator no argument by which to tell one parse from another.
thread_local CmarkArena *enteredArena = nullptr;

cmark_chunk chunkOf(std::string_view text) {
  return {.data = reinterpret_cast<unsigned char *>(const_cast<char *>(text.data())),
          .len = static_cast<bufsize_t>(text.size()),
          .alloc = 0};
}

std::string_view textOf(const cmark_chunk &chunk) {
  return {reinterpret_cast<const char *>(chunk.data), static_cast<std::size_t>(chunk.len)};
}

// Each of the next functions gives the range of what it finds at `at`, or an empty one.

/// GitHub's bare addresses. Its own extension takes quadratic time, and recurses for each "@".
Range matchAddress(std::string_view text, std::size_t at) {
  Range address{at, at + (text[at] == ':' ? 3 : 4)};
  if (text.substr(at, 3) == "://") {
    while (isAsciiLetter(byteAt(text, address.begin - 1)))
      --address.begin;
    if (!isListed(lowerAscii(Range{address.begin, at}.of(text)), "ftp http https"))
      return {};
  } else if (text.substr(at, 4) != "www." || (at > 0 && !isAmong(text[at - 1], " \t\n*_~("))) {
    return {};
  }
  if (const char host = byteAt(text, address.end); !isAsciiAlphanumeric(host) && (host & 0x80) == 0)
    return {};
  address.end = skipTo(text, address.end, " \t\n<");
  // A backslash at the end of a line is a hard break.
  address.end -= text.substr(address.end - 1, 2) == "\\\n";
  auto unopened =
      std::ranges::count(address.of(text), ')') - std::ranges::count(address.of(text), '(');
  for (;; --address.end) {
    const char last = text[address.end - 1];
    if (last == ';') {
      std::size_t name = address.end - 1;
      while (isAsciiLetter(text[name - 1]) && name - 1 > address.begin)
        --name;
      if (text[name - 1] == '&' && name < address.end - 1)
        address.end = name;
    } else if (last == ')' ? unopened-- <= 0 : !isAmong(last, "?!.,:*_~'\"")) {
      return address;
    }
  }
}

Range matchEmoji(std::string_view text, std::size_t at) {
  const std::size_t end = skipOver(text, at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_+-");
  const bool isEmoji = end > at + 1 && byteAt(text, end) == ':' && text[at + 1] != '_' &&
                       !isAsciiAlphanumeric(byteAt(text, at - 1)) &&
                       !isAsciiAlphanumeric(byteAt(text, end + 1));
  return isEmoji ? Range{at, end + 1} : Range{};
}

/// "$x$", "$`x`$" and "$$x$$", but not the prices in "from $5 to $10".
Range matchFormula(std::string_view text, std::size_t at) {
  if (text.substr(at, 2) == "$$") {
    const std::size_t end = text.find("$$", at + 2);
    const bool isFormula = end != nowhere && !isAmong('`', Range{at, end}.of(text));
    return isFormula ? Range{at, end + 2} : Range{};
  }
  std::size_t end = at + 1;
  while (byteAt(text, end = skipTo(text, end, "$\n\\")) == '\\')
    end += 2;
  if (byteAt(text, end) != '$' || isAsciiAlphanumeric(byteAt(text, at - 1)) ||
      isAsciiAlphanumeric(byteAt(text, end + 1)))
    return {};
  const std::string_view inside = Range{at + 1, end}.of(text);
  const bool isQuoted = inside.size() > 2 && inside.front() == '`' && inside.back() == '`';
  const bool hasMarkup =
      isAmong('`', inside) || inside.find("](") != nowhere || inside.find("</") != nowhere;
  const bool isTight = !isAmong(inside.front(), whiteSpace) && !isAmong(inside.back(), whiteSpace);
  return isQuoted || (isTight && !hasMarkup) ? Range{at, end + 1} : Range{};
}

/// What the generators of sites read: "{{ x }}", "{% x %}", "{#id}" and "{: .class}".
Range matchTemplateTag(std::string_view text, std::size_t at) {
  const char kind = byteAt(text, at + 1);
  const std::size_t end = skipTo(text, at + 2, "{}`\n");
  if (!isAmong(kind, "{%#:") || byteAt(text, end) != '}')
    return {};
  if (kind == '{')
    return byteAt(text, end + 1) == '}' ? Range{at, end + 2} : Range{};
  return kind != '%' || text[end - 1] == '%' ? Range{at, end + 1} : Range{};
}

cmark_node *matchVerbatim(cmark_syntax_extension *, cmark_parser *parser, cmark_node *parent,
                          unsigned char c, cmark_inline_parser *inlines) {
  const std::string_view text = textOf(*cmark_inline_parser_get_chunk(inlines));
  const std::size_t at = cmark_inline_parser_get_offset(inlines);
  const bool isInBrackets =
      cmark_inline_parser_in_bracket(inlines, 0) || cmark_inline_parser_in_bracket(inlines, 1);
  // At the end of a link with no delimiter in it, cmark-gfm goes through all those before it. One
  // that neither opens nor closes spares it that.
  if (isInBrackets && byteAt(text, at - 1) == '[')
    cmark_inline_parser_push_delimiter(inlines, 0, 0, 0, parent->last_child);
  Range match = c == '$'   ? matchFormula(text, at)
                : c == '{' ? matchTemplateTag(text, at)
                : c == ':' ? matchEmoji(text, at)
                           : Range{};
  if (match.end == 0 && (c == ':' || c == 'w') && !isInBrackets)
    match = matchAddress(text, at);
  if (match.end <= at)
    return nullptr;
  cmark_node_unput(parent, static_cast<int>(at - match.begin));
  cmark_inline_parser_set_offset(inlines, static_cast<int>(match.end));
  cmark_node *node = cmark_node_new_with_mem(CMARK_NODE_CUSTOM_INLINE, parser->mem);
  node->end_column = static_cast<int>(match.end - match.begin);
  return node;
}

/// cmark-gfm keeps the extensions' characters in global tables, which a whole parse sets and
/// clears. Here they are set once, so that they are only ever read.
const std::array<cmark_syntax_extension *, 3> &extensions() {
  static const auto all = [] {
    cmark_gfm_core_extensions_ensure_registered();
    cmark_syntax_extension *verbatim = cmark_syntax_extension_new("verbatim");
    cmark_syntax_extension_set_match_inline_func(verbatim, matchVerbatim);
    for (const char c : std::string_view("${:w"))
      cmark_inlines_add_special_character(c, false);
    cmark_inlines_add_special_character('~', true);
    return std::array{cmark_find_syntax_extension("table"),
                      cmark_find_syntax_extension("strikethrough"), verbatim};
  }();
  return all;
}

} // namespace

cmark_mem *CmarkArena::enter() {
  static cmark_mem functions{
      .calloc = [](std::size_t count,
                   std::size_t size) { return reallocate(nullptr, count * size); },
      .realloc = reallocate,
      .free = [](void *) {}};
  enteredArena = this;
  return &functions;
}

/// Each block is zeroed, and has its size before it.
void *CmarkArena::reallocate(void *old, std::size_t size) {
  using Header = std::uint64_t;
  if (size + sizeof(Header) > enteredArena->budget)
    throw Exhausted();
  enteredArena->budget -= size + sizeof(Header);
  auto *block =
      static_cast<Header *>(enteredArena->memory.allocate(size + sizeof(Header), alignof(Header)));
  *block++ = size;
  std::memset(block, 0, size);
  if (old)
    std::memcpy(block, old, std::min<Header>(size, static_cast<Header *>(old)[-1]));
  return block;
}

// The budget is for tables, whose short rows are filled up with cells.
CmarkParser::CmarkParser(std::size_t size)
    : blocks((16 << 20) + std::uint64_t{400} * size),
      parser(cmark_parser_new_with_mem(CMARK_OPT_FOOTNOTES, blocks.enter())) {
  for (cmark_syntax_extension *extension : extensions())
    cmark_parser_attach_syntax_extension(parser, extension);
}

const cmark_parser &CmarkParser::feed(std::string_view line) {
  blocks.enter();
  const std::string ended = std::string(line) + '\n';
  cmark_parser_feed(parser, ended.data(), ended.size());
  return *parser;
}

void CmarkParser::finishBlocks() {
  feed("");
  // Its reading of a footnote's mark can run past the end of the text, so that is done elsewhere.
  parser->options = CMARK_OPT_DEFAULT;
  // Each use of a label would copy its target and title, and nothing here needs those.
  for (cmark_map_entry *entry = parser->refmap->refs; entry; entry = entry->next) {
    auto *reference = reinterpret_cast<cmark_reference *>(entry);
    reference->url.len = reference->title.len = 0;
  }
  // The first search sorts the labels, which must happen in the arena that lasts.
  cmark_chunk label = chunkOf("x");
  cmark_map_lookup(parser->refmap, &label);
}

const cmark_node &CmarkParser::parseInlines(const std::string &text, CmarkArena &arena) const {
  cmark_node *paragraph = cmark_node_new_with_mem(CMARK_NODE_PARAGRAPH, arena.enter());
  paragraph->start_column = 1;
  cmark_node_set_string_content(paragraph, text.c_str());
  cmark_parse_inlines(parser, paragraph, parser->refmap, CMARK_OPT_DEFAULT);
  return *paragraph;
}

std::string decodeTitle(std::string_view title) {
  CmarkArena arena;
  cmark_chunk chunk = chunkOf(title);
  return std::string(textOf(cmark_clean_title(arena.enter(), &chunk)));
}

} // namespace heddle::runtime::markup
