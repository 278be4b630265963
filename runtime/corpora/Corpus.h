#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// Which two of a file's columns, keys or languages are the source and the target.
struct Sides {
  /// Such as "en-de", or nothing.
  std::string pair = {};
  /// If there are two, they decide: names, or a table's column numbers from 1.
  std::vector<std::string> columns = {};
  /// Whether a file of plain lines will do, as targets without sources.
  bool targetsSuffice = false;
  /// Whether aligned files may begin with the names of their sides.
  bool skipsHeaders = true;
  /// Whether the rows are terms, of which any or all may have no target.
  bool isGlossary = false;
  /// Whether the user can give `columns`. If not, a message asks for a header instead.
  bool canBeNamed = true;
  /// Whether a text of a table, TMX or JSON Lines keeps its line breaks and runs of spaces.
  bool keepsLayout = false;

  /// How the user can say which two are the sides.
  [[nodiscard]] std::string_view remedy() const {
    return canBeNamed ? "name the two to use with --columns"
                      : "put a header on the first line that says 'source' and 'target', or names "
                        "each language once";
  }
};

/// Two text files in which each line of one translates that line of the other, or one file of both
/// sides: a table, TMX, PO, XLIFF or JSON Lines. Any of them may be packed.
struct Corpus {
  std::filesystem::path source;
  /// Empty if `source` has both sides.
  std::filesystem::path target = {};
  Sides sides = {};

  /// For messages.
  [[nodiscard]] std::string name() const {
    return target.empty() ? source.string() : source.string() + " and " + target.string();
  }
};

struct TextPair {
  /// Valid UTF-8 on one line unless it `keepsLayout`, possibly blank. They last only for the call
  /// that is given them.
  std::string_view source, target;
  /// Where it begins in its file, from 1.
  std::int64_t line;
};

using PairHandler = std::function<void(const TextPair &)>;

/// Hands over every pair in order, in memory that does not grow, and returns their number. Throws
/// Error, possibly after the last pair, if the files are unreadable, damaged, empty, ambiguous or
/// of unequal length.
std::int64_t forEachPair(const Corpus &corpus, const PairHandler &use);

} // namespace heddle
