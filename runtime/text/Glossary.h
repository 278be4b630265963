#pragma once

#include "runtime/support/Language.h"
#include "runtime/text/ProtectedText.h"
#include "runtime/text/Words.h"

#include <optional>
#include <vector>

namespace heddle::runtime {

/// A word or phrase, and how it must be translated.
struct Term {
  /// Where in `translation` one of the targets is, with any ending or as part of a compound.
  [[nodiscard]] std::optional<std::size_t> findIn(Text translation) const;

  std::u32string source;
  /// Any will do, and the first is the one to write. There is at least one.
  std::vector<std::u32string> targets;
  /// Whether it stays as it is, as a name does.
  bool isKept = false;
};

struct FoundTerm {
  Range place;
  const Term *term;
};

/// Terms, indexed so that the time to search a sentence does not depend on their number. Once it is
/// filled, any threads may use it at once.
class Glossary {
public:
  explicit Glossary(const Language &sourceLanguage);

  /// A term with a blank target stays as it is.
  void add(std::string_view source, std::string_view target);
  /// The terms of `sentence`, a part of `line`, in order. Of those that overlap, the first and
  /// longest counts. They may have the endings of their language.
  [[nodiscard]] std::vector<FoundTerm> find(const ProtectedText &line, Text sentence) const;

private:
  /// An ending, and what the word has in its place in a dictionary.
  struct Ending {
    Text inflected, plain;
    /// Whether only a verb has it.
    bool isVerbal;
  };
  /// The first words of some terms, and the terms that have no more.
  struct Prefix {
    std::uint64_t key = 0;
    std::span<const Term> terms = {};
    bool isVerb = false;
  };

  struct Entry {
    /// A hash of its words in lower case, or 0 if it is free.
    std::uint64_t key = 0;
    std::vector<Term> terms = {};
  };

  /// Where the entry with `key` is, or would be.
  [[nodiscard]] std::size_t placeOf(std::uint64_t key) const;
  std::vector<Term> &termsAt(std::uint64_t key);
  /// The prefixes that are one of `prefixes` and then a dictionary's form of `word`.
  [[nodiscard]] std::vector<Prefix> extend(std::span<const Prefix> prefixes, Text word) const;

  /// The first is empty.
  std::vector<Ending> endings;
  /// A hash table with linear probing, at most half full, since a node for each entry would make a
  /// large glossary slow to read. The first words of a term have an entry too, which may have no
  /// terms.
  std::vector<Entry> table = std::vector<Entry>(16);
  std::size_t entries = 0;
};

} // namespace heddle::runtime
