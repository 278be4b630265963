#pragma once

#include "runtime/support/Unicode.h"

#include <string_view>

namespace heddle::runtime {

/// What the rules need to know of a language. Each list is words between single spaces. One
/// in lower case also stands for its capitalised form, and any for its form in capitals.
struct Language {
  /// The language with this ISO 639-1 code. One that is not known has only the titles that many
  /// languages share.
  static const Language &named(std::string_view code);

  /// Whether a full stop after `word` leaves the sentence open, when `next` begins the next word.
  [[nodiscard]] bool abbreviates(Text word, char32_t next) const;
  [[nodiscard]] bool alwaysCapitalises(Text word) const;

  std::string_view code;
  /// Without their full stop.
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

struct LanguagePair {
  /// For a name such as "en-de", or an empty one.
  static LanguagePair named(std::string_view name);

  const Language &source, &target;
  /// Whether they are known to differ. If not, the model may be one that keeps most words.
  bool differ;
};

} // namespace heddle::runtime
