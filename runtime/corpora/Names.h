// What the names of columns, keys and languages say about the side that they hold.
#pragma once

#include "runtime/corpora/Corpus.h"

#include <array>
#include <optional>
#include <set>

namespace heddle {

using NameList = std::vector<std::string>;

/// The ISO 639-1 codes of a pair such as "en-de" or "eng_Latn-deu_Latn", or what is there instead.
std::array<std::string, 2> languagesOf(std::string_view pair);

/// Where the source and the target are among some names.
struct Places {
  static constexpr int nowhere = -1;
  int source = nowhere, target = nowhere;

  [[nodiscard]] bool complete() const { return source != nowhere && target != nowhere; }
};

/// Finds the sides by the columns that were asked for, or else by the pair's languages, or else by
/// words such as "source". Throws Error if a language is there twice.
Places findSides(const NameList &names, const Sides &sides);

bool namesLanguage(std::string_view cell);

/// Whether the cells of a row name sides or different languages, rather than being text.
bool isHeader(const NameList &cells, const Sides &sides);

/// Why `sides` are not among `names`, and what to do.
std::string explainMissingSides(const NameList &names, const Sides &sides);

/// Reads the records of a format in which each has its own names, and may lack a side.
class NamedRecords {
public:
  NamedRecords(const Corpus &corpus, const PairHandler &use)
      : sides(corpus.sides), file(corpus.name()), use(use) {}

  /// Hands over a pair for each source text and each target text. `texts` has those of each name.
  void add(const NameList &names, const std::vector<NameList> &texts, std::int64_t line);
  /// Throws Error if there were records, and none with both sides.
  void finish() const;

  Sides sides;

private:
  std::string file;
  const PairHandler &use;
  /// Most records have the names of the one before.
  std::optional<NameList> lastNames;
  Places places;
  /// Some of the names, while no record has had both sides.
  std::set<std::string> seen;
  std::int64_t firstLine = 0;
  bool anyComplete = false;
};

} // namespace heddle
