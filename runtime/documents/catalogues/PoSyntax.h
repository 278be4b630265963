// The syntax of gettext's PO files: their entries, with the place of each part, and their strings.
#pragma once

#include "runtime/documents/Edits.h"

#include <optional>
#include <set>

namespace heddle::runtime {

/// A keyword and the literals after it.
struct PoString {
  std::string value = {};
  /// From the keyword to the end of the last literal.
  std::size_t begin = 0, end = 0;
};

struct PoEntry {
  [[nodiscard]] bool isHeader() const { return !context && id.value.empty(); }

  std::optional<PoString> context = {};
  PoString id = {};
  std::optional<PoString> pluralId = {};
  /// Its msgstr, or one for each plural form.
  std::vector<PoString> translations = {};
  std::set<std::string> flags = {};
  /// Where the flag "fuzzy" belongs: after the last "#," if there is one, since msgfmt heeds only
  /// that, and otherwise where a line of flags would begin.
  std::size_t flagPlace = 0;
  bool hasFlagLine = false, isFuzzyToMsgfmt = false;
};

/// Reads the entries of a file in turn, and skips those that are obsolete. Values may have any
/// bytes.
class PoParser {
public:
  explicit PoParser(std::string_view text) : text(text) {}

  /// Throws MalformedDocument.
  std::optional<PoEntry> next();
  /// Where each byte of a value is spelled, and last where the closing quotation mark is.
  std::vector<std::size_t> placesOf(const PoString &string);

private:
  [[noreturn]] void fail(std::string_view cause) const;
  void skipSpace();
  bool isAt(std::string_view keyword);
  void readComments(PoEntry &entry);
  PoString readString(std::string_view keyword);
  PoString readForm(std::size_t index);
  void readLiterals(PoString &string, std::vector<std::size_t> *places = nullptr);
  char readEscape();

  std::string_view text;
  std::size_t position = 0;
};

/// `value` as it is spelled between quotation marks.
std::string escapePoString(std::string_view value);

/// `keyword` and `value`, in lines of at most 79 columns where there are spaces to break at.
std::string spellPoString(std::string_view keyword, std::string_view value,
                          std::string_view lineEnding);

} // namespace heddle::runtime
