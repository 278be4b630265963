// The positions in cmark-gfm's tree are not exact, but its state after each line is.

#include "runtime/documents/web/MarkdownBlocks.h"

#include "runtime/documents/web/Cmark.h"

namespace heddle::runtime::markup {
namespace {

/// cmark-gfm takes time for a row that is quadratic in this.
constexpr std::size_t maxTableColumns = 1000;

/// Where the cell that begins at `from` ends.
std::size_t endOfCell(std::string_view row, std::size_t from) {
  while ((from = skipTo(row, from, "|")) < row.size() && byteAt(row, from - 1) == '\\')
    ++from;
  return from;
}

std::size_t countCells(std::string_view row) {
  std::size_t cells = 0;
  const std::size_t begin = skipOver(row, 0, "> \t");
  for (std::size_t i = begin + (byteAt(row, begin) == '|'); i < row.size();
       i = endOfCell(row, i) + 1)
    ++cells;
  return cells;
}

/// The most containers that a line can open.
int countMarkers(std::string_view line) {
  int count = 0;
  for (std::size_t i = 0; (i = skipOver(line, i, " \t")) < line.size(); ++count) {
    const std::size_t digits = skipOver(line, i, "0123456789");
    if (line[i] == '>')
      ++i;
    else if (isAmong(byteAt(line, digits), digits > i ? ".)" : "-+*") &&
             isAmong(byteAt(line, digits + 1), " \t"))
      i = digits + 1;
    else if (line.substr(i, 2) == "[^" && line.substr(skipTo(line, i, "]"), 2) == "]:")
      i = skipTo(line, i, "]") + 2;
    else
      break;
  }
  return count;
}

bool isInTable(const cmark_node *node) {
  return node && std::string_view(cmark_node_get_type_string(const_cast<cmark_node *>(node)))
                     .starts_with("table");
}

int depthOf(const cmark_node *node) {
  int depth = 0;
  for (; node; node = node->parent)
    depth += node->type == CMARK_NODE_BLOCK_QUOTE || node->type == CMARK_NODE_ITEM ||
             node->type == CMARK_NODE_FOOTNOTE_DEFINITION;
  return depth;
}

class BlockReader {
public:
  using Kind = MarkdownBlock::Kind;

  BlockReader(std::string_view file, CmarkParser &parser) : file(file), parser(parser) {}

  std::vector<MarkdownBlock> read(std::size_t begin) {
    try {
      for (line.begin = begin; line.begin < file.size();) {
        line.end = skipTo(file, line.begin, "\r\n");
        checkLine();
        follow(parser.feed(line.of(file)));
        line.begin = line.end + (file.substr(line.end, 2) == "\r\n" ? 2 : 1);
      }
      parser.finishBlocks();
    } catch (const CmarkArena::Exhausted &) {
      throw MalformedDocument("line {}: far too many rows do not fit their table's header",
                              lineNumber());
    }
    closeLeaf();
    return std::move(blocks);
  }

private:
  [[nodiscard]] std::int64_t lineNumber() const { return LineIndex(file).lineAt(line.begin); }

  void checkLine() {
    const std::string_view text = line.of(file);
    if (countMarkers(text) > maxDocumentDepth)
      refuseNesting(lineNumber());
    const bool isInParagraph = current && current->type == CMARK_NODE_PARAGRAPH;
    widestRow = std::max(isInParagraph ? widestRow : 0, countCells(text));
    const bool mayEndHeader =
        isInParagraph && isAmong('-', text) && skipOver(text, 0, "> \t\v\f|:-") == text.size();
    if (widestRow > maxTableColumns && (mayEndHeader || isInTable(current)))
      throw MalformedDocument("line {}: a table may have at most {} columns", lineNumber(),
                              maxTableColumns);
  }

  /// Notes what the parser did with the line.
  void follow(const cmark_parser &state) {
    current = state.current;
    const int depth = depthOf(current);
    if (depth > maxDocumentDepth)
      refuseNesting(lineNumber());
    const auto from = [&](bufsize_t column) {
      return Range{std::min(line.begin + column, line.end), line.end};
    };
    if (const cmark_node *html = htmlThatGrew()) {
      addLine(html, depth, from(state.offset));
      htmlSize = sizeOfHtml(*html);
    } else if (current->type == CMARK_NODE_PARAGRAPH) {
      addLine(current, depth, from(state.first_nonspace));
    } else if (current == leaf && isInTable(current)) {
      const Range header = leafLines.back();
      closeLeaf();
      addCells(header, depth);
    } else if (isInTable(current) && current->start_line == state.line_number) {
      addCells({skipOver(file, line.begin, "> \t"), line.end}, depth);
    } else if (current->type == CMARK_NODE_HEADING && !current->as.heading.setext) {
      closeLeaf();
      const std::size_t begin = from(state.offset).begin;
      const Range text{begin, std::min(begin + current->content.size, line.end)};
      add({.kind = Kind::Heading, .depth = depth, .lines = {{text}}, .beginsLine = false});
    }
  }

  static std::size_t sizeOfHtml(const cmark_node &html) {
    return html.flags & CMARK_NODE__OPEN ? html.content.size : html.as.literal.len;
  }

  /// A block of HTML that ends with the line is closed at once, and so is no longer current.
  [[nodiscard]] const cmark_node *htmlThatGrew() const {
    const cmark_node *html = current->type == CMARK_NODE_HTML_BLOCK ? current : current->last_child;
    if (!html || html->type != CMARK_NODE_HTML_BLOCK)
      return nullptr;
    const bool isNew = html->start_line > lastHtmlLine;
    return isNew || (html == leaf && sizeOfHtml(*html) > htmlSize) ? html : nullptr;
  }

  void addLine(const cmark_node *node, int depth, Range range) {
    if (node != leaf) {
      closeLeaf();
      leaf = node;
      leafDepth = depth;
      leafContainer = node->prev ? CMARK_NODE_NONE : node->parent->type;
      if (node->type == CMARK_NODE_HTML_BLOCK)
        lastHtmlLine = node->start_line;
    }
    leafLines.push_back(range);
  }

  void closeLeaf() {
    if (!leaf)
      return;
    const auto blockOf = [&](Kind kind, std::size_t first, std::size_t end) {
      MarkdownBlock block{.kind = kind, .depth = leafDepth, .lines = {}};
      for (std::size_t i = first; i < end; ++i)
        block.lines.push_back({leafLines[i]});
      return block;
    };
    if (leaf->type == CMARK_NODE_HTML_BLOCK) {
      add(blockOf(Kind::Html, 0, leafLines.size()));
    } else {
      // The parser has dropped the lines that define labels, and a table has taken the last one.
      const std::size_t definitions =
          leafLines.size() -
          std::count(leaf->content.ptr, leaf->content.ptr + leaf->content.size, '\n');
      add(blockOf(Kind::Definitions, 0, definitions));
      MarkdownBlock text =
          blockOf(leaf->type == CMARK_NODE_HEADING ? Kind::Heading : Kind::Paragraph, definitions,
                  leafLines.size() - isInTable(leaf));
      text.followsDefinition = definitions > 0;
      if (definitions == 0 && !text.lines.empty())
        skipMarker(text);
      add(std::move(text));
    }
    leaf = nullptr;
    leafLines.clear();
  }

  /// Leaves out the box of a task, and the kind of an alert.
  void skipMarker(MarkdownBlock &block) const {
    Range &first = block.lines.front().range;
    const std::string_view text = first.of(file);
    const std::size_t end = skipTo(text, 0, "]");
    const bool isTask =
        leafContainer == CMARK_NODE_ITEM && end == 2 && text[0] == '[' && isAmong(text[1], " xX");
    const bool isAlert = leafContainer == CMARK_NODE_BLOCK_QUOTE && text.starts_with("[!") &&
                         std::ranges::all_of(Range{2, end}.of(text), isAsciiLetter);
    if ((!isTask && !isAlert) || end == text.size() ||
        (end + 1 < text.size() && !isAmong(text[end + 1], " \t")))
      return;
    first.begin += skipOver(text, end + 1, " \t");
    block.beginsLine = first.begin == first.end;
    if (block.beginsLine)
      block.lines.erase(block.lines.begin());
  }

  void addCells(Range row, int depth) {
    closeLeaf();
    const std::string_view text = file.substr(0, row.end);
    for (std::size_t begin = row.begin + (file[row.begin] == '|'); begin < row.end;) {
      const std::size_t end = endOfCell(text, begin);
      add({.kind = Kind::Cell,
           .depth = depth,
           .lines = {{trim(file, {begin, end})}},
           .beginsLine = begin == row.begin});
      begin = end + 1;
    }
  }

  void add(MarkdownBlock block) {
    if (block.lines.empty())
      return;
    if (block.kind != Kind::Html)
      block.lines.back().range = trim(file, block.lines.back().range);
    std::size_t offset = 0;
    for (MarkdownBlock::Line &each : block.lines) {
      each.offset = offset;
      offset += each.range.of(file).size() + 1;
    }
    if (offset > 1)
      blocks.push_back(std::move(block));
  }

  std::string_view file;
  CmarkParser &parser;
  std::vector<MarkdownBlock> blocks;
  Range line;
  const cmark_node *current = nullptr;
  std::size_t widestRow = 0;

  /// The last paragraph or block of HTML. A paragraph may yet become a heading or a table.
  const cmark_node *leaf = nullptr;
  std::vector<Range> leafLines;
  int leafDepth = 0;
  /// The type of the container, if the leaf is the first thing in it.
  int leafContainer = CMARK_NODE_NONE;
  std::size_t htmlSize = 0;
  int lastHtmlLine = 0;
};

} // namespace

std::string MarkdownBlock::contentIn(std::string_view file) const {
  std::string content;
  for (const Line &line : lines) {
    const std::string_view text = line.range.of(file);
    for (std::size_t i = 0; i < text.size(); ++i)
      if (kind != Kind::Cell || text.substr(i, 2) != "\\|")
        content += text[i];
    content += '\n';
  }
  content.pop_back();
  return content;
}

std::size_t MarkdownBlock::lineAt(std::size_t offset) const {
  return std::ranges::upper_bound(lines, offset, {}, &Line::offset) - lines.begin() - 1;
}

Edit MarkdownBlock::replacement(std::string_view file, const Draft &draft) const {
  Edit edit{lines.front().range.begin, lines.back().range.end, ""};
  auto lineFeed = draft.lineFeeds.begin();
  for (const char c : draft.text) {
    if (c == '\n') {
      const std::size_t line = lineAt(*lineFeed++);
      edit.text += Range{lines[line].range.end, lines[line + 1].range.begin}.of(file);
    } else if (c == '|' && kind == Kind::Cell) {
      edit.text += "\\|";
    } else {
      edit.text += c;
    }
  }
  return edit;
}

std::vector<MarkdownBlock> readBlocks(std::string_view file, std::size_t begin,
                                      CmarkParser &parser) {
  return BlockReader(file, parser).read(begin);
}

} // namespace heddle::runtime::markup
