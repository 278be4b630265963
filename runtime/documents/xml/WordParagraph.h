// The phrases of a paragraph of WordprocessingML, and the runs that their translations become.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/documents/xml/WordItems.h"
#include "runtime/documents/xml/XmlWriting.h"

namespace heddle::runtime {

/// What a piece stands for. A piece's id is the index of its markup.
struct WordMarkup {
  /// The items from `first` up to `last`. An end of a formatting has none.
  std::size_t first = 0, last = 0;
  /// For an opening: the run whose formatting the text inside it gets.
  XmlExtent run = {};
};

/// The part of a paragraph within which words may move. Most paragraphs have one.
struct WordPassage {
  /// Its items, and the run whose formatting the text outside all pairs gets.
  WordMarkup extent;
  /// The index of its unit in the Document.
  std::size_t unit;
};

/// The XML of a part, with changes. A change may enclose earlier ones, as a paragraph encloses a
/// text box, if it is made of copies that already have those.
class WordPartEditor {
public:
  WordPartEditor(std::string_view part, std::string_view prefix, XmlEscaper escaper)
      : prefix(prefix), escaper(escaper), part(part) {}

  void replace(XmlExtent place, std::string text);
  [[nodiscard]] std::string copy(XmlExtent extent) const;
  [[nodiscard]] bool isChanged() const { return !changes.empty(); }
  /// Throws if the part has grown too much, as it can by repeating a run's properties.
  void checkSize(std::size_t moreBytes) const;

  /// That of WordprocessingML's elements.
  std::string_view prefix;
  XmlEscaper escaper;

private:
  struct Change {
    std::uint32_t end;
    std::string text;
  };

  std::string_view part;
  std::map<std::uint32_t, Change> changes;
  std::size_t changedBytes = 0;
};

struct WordParagraph {
  /// Adds a unit with `key` to `units` for each passage with letters.
  WordParagraph(WordItems read, const std::string &key, std::vector<TextUnit> &units);

  /// The paragraph's content, with the translations of its passages.
  [[nodiscard]] std::string write(std::span<const std::optional<Translation>> translations,
                                  const WordPartEditor &editor) const;

  std::vector<WordItem> items;
  std::vector<WordMarkup> markups;
  std::vector<WordPassage> passages;
};

} // namespace heddle::runtime
