#pragma once

#include "runtime/support/Unicode.h"

#include <string_view>
#include <vector>

namespace heddle::runtime {

/// Words by their meaning, from entries such as "mi:miles|mile; ft:feet|foot". The first spelling
/// of an entry is the plural, and the second the singular.
class WordList {
public:
  struct Word {
    Text meaning, spelling;
  };
  /// Whether a word must end where its spelling does, or may go on, as "sechs" in "sechsköpfig".
  enum class Extent : std::uint8_t { Whole, Stem };

  /// `entries` must outlive the list.
  explicit WordList(Text entries);

  /// The longest words that `text` begins with: several if one spelling has several meanings. Case
  /// does not count, and a hyphen does for a space.
  [[nodiscard]] std::vector<Word> wordsAt(Text text, Extent extent = Extent::Whole) const;
  /// Empty if the list lacks `meaning`.
  [[nodiscard]] Text spell(Text meaning, bool isSingular = false) const;

private:
  std::vector<Word> words;
};

struct Unit {
  /// The unit that the word lists call `name`, which must be one.
  static const Unit &named(Text name);
  /// The signs and abbreviations that all languages share.
  static const WordList &symbols();

  Text name;
  /// The name of the unit that this one converts to. A currency converts only to itself.
  Text base;
  /// In the base, a value v of this unit is (v - zero) * size.
  double size = 1, zero = 0;
  bool isCurrency = false;
};

/// How a language writes numbers, measures, times and dates.
struct Notation {
  /// For a language's ISO 639-1 code. One without a table gets a notation with no words.
  static const Notation &named(std::string_view code);

  [[nodiscard]] bool isKnown() const { return !code.empty(); }

  std::string_view code;
  char32_t decimalMark = U'.', groupMark = U',';
  bool hasTwelveHourClock = false;
  /// The form of a time, for fmt, given the hour and the minutes.
  std::string_view timeFormat = "{}:{}";
  /// The same for a date, given the day, the month's name and the year.
  std::string_view dateFormat = "{} {} {}";
  /// What can part a date that has its day first. If empty, dates come in either order.
  Text dateMarks = {};
  /// By their values. Ordinals are here too, if their stems differ.
  WordList numbers{U""};
  /// By their powers of ten.
  WordList scales{U""};
  WordList months{U""}, units{U""};
  /// "hour" follows the hour of a time, and "range" joins the ends of a range.
  WordList particles{U""};
};

} // namespace heddle::runtime
