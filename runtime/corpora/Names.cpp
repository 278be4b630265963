#include "runtime/corpora/Names.h"

#include "runtime/corpora/Readers.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Error.h"
#include "runtime/support/Language.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace heddle {
namespace {

constexpr std::array<std::string_view, 2> sideNames = {
    "source src input original prompt quelle quelltext ausgangstext",
    "target tgt trg output translation translated reference completion ziel zieltext übersetzung "
    "Übersetzung"};
constexpr std::string_view idleWords = "text sentence segment string term terms";

bool isAmong(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

std::string knownLanguage(std::string_view word) {
  return std::string(runtime::Language::ofHeading(word).code);
}

/// So that de_DE equals de-de.
std::string asTag(std::string_view name) {
  std::string tag = runtime::lowerAscii(onOneLine(name));
  std::ranges::replace(tag, '_', '-');
  return tag;
}

std::array<std::string, 2> tagsOf(std::string_view pair) {
  const std::size_t dash = std::min(pair.find('-'), pair.size());
  return {asTag(pair.substr(0, dash)), asTag(pair.substr(std::min(dash + 1, pair.size())))};
}

/// The language that a word of a name stands for, as `wanted` spells it if it is one of those.
std::string languageOfWord(const std::string &word, const std::array<std::string, 2> &wanted,
                           bool mayHaveRegion) {
  if (word == wanted[0] || word == wanted[1])
    return word;
  // Without a region, these are more likely English words than other codes of a wanted language.
  if (mayHaveRegion || !isAmong(word, "in no"))
    for (const std::string &language : wanted)
      if (!language.empty() && word.find_first_of(".@") == std::string::npos &&
          runtime::isSameLanguage(word, language))
        return language;
  return knownLanguage(word);
}

struct Meaning {
  std::string language;
  int side = Places::nowhere;
};

/// Of "de-CH", "English (US)" or "source_text". A name with any other word means nothing.
Meaning meaningOf(std::string_view name, const std::array<std::string, 2> &wanted) {
  const std::string tag = asTag(name);
  // As in a glossary's "Term, Translation".
  if (isAmong(tag, "term terms begriff"))
    return {.language = {}, .side = 0};
  const bool mayHaveRegion = tag.find_first_of("-(") != std::string::npos;
  constexpr std::string_view breaks = " -():#";
  Meaning meaning;
  for (std::size_t at = tag.find_first_not_of(breaks); at != std::string::npos;) {
    const std::string word = tag.substr(at, tag.find_first_of(breaks, at) - at);
    const std::string language = languageOfWord(word, wanted, mayHaveRegion);
    const bool couldBeRegion =
        mayHaveRegion && !meaning.language.empty() && (word.size() <= 4 || tag.find('(') < at);
    if (isAmong(word, sideNames[0]) || isAmong(word, sideNames[1]))
      meaning.side = isAmong(word, sideNames[0]) ? 0 : 1;
    else if (meaning.language.empty() && !language.empty())
      meaning.language = language;
    else if (!isAmong(word, idleWords) && !couldBeRegion)
      return {};
    at = tag.find_first_not_of(breaks, at + word.size());
  }
  return meaning;
}

template <class Predicate>
std::vector<int> placesWhere(const NameList &names, Predicate holds) {
  std::vector<int> places;
  for (int place = 0; place < std::ssize(names); ++place)
    if (holds(names[place]))
      places.push_back(place);
  return places;
}

int findLanguage(const NameList &names, const Sides &sides, int side) {
  const auto wanted = languagesOf(sides.pair);
  const std::string tag = tagsOf(sides.pair)[side];
  std::vector<int> places = placesWhere(names, [&](auto &name) { return asTag(name) == tag; });
  if (places.empty())
    places = placesWhere(
        names, [&](auto &name) { return meaningOf(name, wanted).language == wanted[side]; });
  if (places.size() > 1)
    throw Error("both '{}' and '{}' could be '{}'; {}", names[places[0]], names[places[1]], tag,
                sides.remedy());
  return places.empty() ? Places::nowhere : places.front();
}

} // namespace

std::array<std::string, 2> languagesOf(std::string_view pair) {
  std::array<std::string, 2> codes = tagsOf(pair);
  for (std::string &code : codes) {
    code = code.substr(0, code.find('-'));
    if (std::string known = knownLanguage(code); !known.empty())
      code = known;
  }
  return codes;
}

Places findSides(const NameList &names, const Sides &sides) {
  const auto only = [&](auto holds) {
    const std::vector<int> places = placesWhere(names, holds);
    return places.size() == 1 ? places.front() : Places::nowhere;
  };
  if (!sides.columns.empty()) {
    const auto named = [&](int side) {
      return only([&](auto &name) { return asTag(name) == asTag(sides.columns[side]); });
    };
    // They may be meant for another of the files.
    if (named(0) != Places::nowhere || named(1) != Places::nowhere)
      return {named(0), named(1)};
    const Sides asLanguages{.pair = sides.columns[0] + '-' + sides.columns[1]};
    if (const Places places{findLanguage(names, asLanguages, 0),
                            findLanguage(names, asLanguages, 1)};
        places.complete() && places.source != places.target)
      return places;
  }

  Places byLanguage;
  if (!sides.pair.empty())
    byLanguage = {findLanguage(names, sides, 0), findLanguage(names, sides, 1)};
  if (byLanguage.source == byLanguage.target)
    byLanguage = {};
  if (byLanguage.complete())
    return byLanguage;

  const auto wanted = languagesOf(sides.pair);
  const auto ofSide = [&](int side) {
    return only([&](auto &name) {
      const Meaning meaning = meaningOf(name, wanted);
      return meaning.side == side &&
             (sides.pair.empty() || meaning.language.empty() || meaning.language == wanted[side]);
    });
  };
  const Places bySide{ofSide(0), ofSide(1)};
  return bySide.complete() ? bySide : byLanguage;
}

bool namesLanguage(std::string_view cell) { return !meaningOf(cell, {}).language.empty(); }

bool isHeader(const NameList &cells, const Sides &sides) {
  if (!sides.columns.empty() && findSides(cells, {.columns = sides.columns}).complete())
    return true;
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(cells, [&](auto &cell) { return isAmong(asTag(cell), words); });
  };
  if (sides.isGlossary && has("term terms") && has("comment definition description note notes"))
    return true;
  std::set<std::string> languages;
  std::set<int> named;
  for (const std::string &cell : cells) {
    const Meaning meaning = meaningOf(cell, languagesOf(sides.pair));
    languages.insert(meaning.language);
    named.insert(meaning.side);
  }
  languages.erase("");
  named.erase(Places::nowhere);
  return languages.size() > 1 || named.size() > 1;
}

std::string explainMissingSides(const NameList &names, const Sides &sides) {
  const std::string found = fmt::format("it has '{:.40}'", fmt::join(names, "', '"));
  if (!sides.columns.empty())
    return fmt::format("{}, but --columns asks for '{}'", found,
                       fmt::join(sides.columns, "' and '"));
  if (!sides.canBeNamed)
    return fmt::format("{}, but the pair is {}; {}", found, sides.pair, sides.remedy());
  if (sides.pair.empty())
    return found + "; say which is the source and which the target, with --pair or --columns";
  return fmt::format("{}, but the pair is {}; --columns names the two to use", found, sides.pair);
}

void NamedRecords::add(const NameList &names, const std::vector<NameList> &texts,
                       std::int64_t line) {
  if (names != lastNames) {
    try {
      places = findSides(names, sides);
    } catch (const Error &error) {
      throw Error("{}, line {}: {}", file, line, error.what());
    }
    lastNames = names;
    anyComplete = anyComplete || places.complete();
    firstLine = firstLine == 0 ? line : firstLine;
    if (constexpr std::size_t enough = 12; !anyComplete && seen.size() < enough)
      seen.insert(names.begin(), names.end());
  }
  const NameList blank(1);
  for (const std::string &source : places.source == Places::nowhere ? blank : texts[places.source])
    for (const std::string &target :
         places.target == Places::nowhere ? blank : texts[places.target])
      use({.source = laidOut(source, sides), .target = laidOut(target, sides), .line = line});
}

void NamedRecords::finish() const {
  if (lastNames && !anyComplete)
    throw Error("{}, from line {} on, has no record with both sides: {}", file, firstLine,
                explainMissingSides({seen.begin(), seen.end()}, sides));
}

} // namespace heddle
