// cmark-gfm, in a form that several threads can use at once and that never aborts for memory.
//
// Its two phases are run apart: the blocks of a file line by line, and then the inlines of any text
// with that file's link labels. That needs the structures in its installed headers, which are those
// of 0.29.0.gfm.6.
#pragma once

#include <cmark-gfm/node.h>
#include <cmark-gfm/parser.h>

#include <cstdint>
#include <limits>
#include <memory_resource>
#include <string>
#include <string_view>

namespace heddle::runtime::markup {

/// Memory for cmark-gfm, in which a node stays readable even after the parser has freed it.
class CmarkArena {
public:
  /// What an allocation past the budget throws.
  struct Exhausted : std::exception {};

  explicit CmarkArena(std::uint64_t budget = std::numeric_limits<std::uint64_t>::max())
      : budget(budget) {}

  /// Has cmark-gfm allocate here, on this thread, until another arena is entered.
  cmark_mem *enter();

private:
  static void *reallocate(void *old, std::size_t size);

  std::pmr::monotonic_buffer_resource memory;
  std::uint64_t budget;
};

class CmarkParser {
public:
  /// `size` is that of all the lines to come.
  explicit CmarkParser(std::size_t size);

  /// Reads a line, given without its ending. Throws CmarkArena::Exhausted.
  const cmark_parser &feed(std::string_view line);
  /// Closes the last paragraph. No line may follow.
  void finishBlocks();

  /// A paragraph with the inlines of `text`, whose texts are not joined. An extension of heddle's
  /// own gives a custom inline for each bare address, formula, emoji and template's tag, whose
  /// `end_column` is its length.
  const cmark_node &parseInlines(const std::string &text, CmarkArena &arena) const;

private:
  CmarkArena blocks;
  cmark_parser *parser;
};

/// A link's title, given with the marks around it, without those and its escapes.
std::string decodeTitle(std::string_view title);

} // namespace heddle::runtime::markup
