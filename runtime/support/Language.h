// The one table of languages: their codes, names and alphabets, and their rules for text.
#pragma once

#include "runtime/support/Unicode.h"

#include <string>
#include <string_view>

namespace heddle::runtime {

/// What heddle knows of a language. Each list is words between single spaces. In the lists of
/// abbreviations, a word in lower case also stands for its capitalised form, and any word for its
/// form in capitals.
///
/// A language that is not known has an empty code, and only the titles that many languages share.
struct Language {
  /// The language with this ISO 639-1 code.
  static const Language &named(std::string_view code);
  /// The language of a model's tag, such as "de", "deu" or "deu_Latn".
  static const Language &ofTag(std::string_view tag);
  /// The language that a word in the heading of a corpus names, such as "de" or "german".
  static const Language &ofHeading(std::string_view word);

  /// Whether anything is known of how its sentences are written.
  [[nodiscard]] bool hasRules() const {
    return !code.empty() && (!abbreviations.empty() || hasDotlessI || !hasSpaces);
  }
  /// Whether a full stop after `word` leaves the sentence open, when `next` begins the next word.
  [[nodiscard]] bool abbreviates(Text word, char32_t next) const;
  [[nodiscard]] bool alwaysCapitalises(Text word) const;

  std::string_view code;
  /// The codes of ISO 639-3 under which models know it.
  std::string_view longCodes = {};
  /// What else the headings of corpora call it. A language without names is not looked for in
  /// headings, where "id" and "no" mean other things.
  std::string_view names = {};
  /// Whether its alphabet has the letters from A to Z.
  bool hasLatinLetters = false;
  /// The other letters of its alphabet, if that is known.
  Text letters = {};
  /// Abbreviations, without their full stop.
  Text abbreviations = {};
  /// Those that could end a sentence, unless a number follows: "No. 5".
  Text beforeNumbers = {};
  /// Words that are no names, and still have a capital.
  Text capitalised = {};
  /// Whether "3." means third.
  bool dottedOrdinals = false;
  /// Whether the capital of i is İ, and I is that of ı.
  bool hasDotlessI = false;
  /// Whether sentences have spaces between them.
  bool hasSpaces = true;
};

/// Whether two names of languages are equal, whatever the case of their ASCII letters.
bool sameName(std::string_view a, std::string_view b);

/// The one code by which heddle knows the language of a tag, a locale or a name: "de" for "de-AT",
/// "deu_Latn", "de_DE@euro" and "German", and "nb" for "no". For a language that is not known, it
/// is the first subtag in lower case.
std::string codeOfLanguage(std::string_view tag);
/// Whether two such names are of one language. Regions do not tell languages apart, but scripts do
/// where both have one.
bool isSameLanguage(std::string_view a, std::string_view b);

enum class Fit : std::uint8_t { None, SameLanguage, Exact };
/// How well a user's `name` for a language fits a model's `tag`: "de" and "deu" are of the same
/// language as "deu_Latn".
Fit fitOf(std::string_view name, std::string_view tag);

struct LanguagePair {
  /// For a name such as "en-de", or an empty one.
  static LanguagePair named(std::string_view name);

  const Language &source, &target;
  /// Whether they are known to differ. If not, the model may be one that keeps most words.
  bool differ;
};

} // namespace heddle::runtime
