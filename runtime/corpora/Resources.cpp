#include "runtime/corpora/Resources.h"

#include "runtime/corpora/Readers.h"
#include "runtime/support/Error.h"

#include <set>

namespace heddle::runtime {

namespace {

/// A person's target may have other inline codes than its source, for which a new file has no
/// place. Its text is then kept as a draft, with the source's codes after it.
Memory::Entry entryOf(const TranslatedUnit &translated, bool isApproved) {
  const auto &[unit, target] = translated;
  const auto isCode = [](const Piece &piece) {
    return piece.kind != Piece::Kind::Text && piece.kind != Piece::Kind::Break;
  };
  const auto codesOf = [&](const Phrase &phrase) {
    std::multiset<std::string_view> codes;
    for (const Piece &piece : phrase)
      if (isCode(piece))
        codes.insert(piece.text);
    return codes;
  };
  Phrase kept = target;
  if (codesOf(target) != codesOf(unit.source)) {
    std::erase_if(kept, isCode);
    std::ranges::copy_if(unit.source, std::back_inserter(kept), isCode);
    isApproved = false;
  }
  return {.source = spell(unit.source),
          .target = spell(kept),
          .context = Memory::Context{.name = unit.context, .pluralForm = unit.form},
          .isApproved = isApproved};
}

} // namespace

Glossary readGlossary(const std::filesystem::path &path, const std::string &pair) {
  Glossary glossary(LanguagePair::named(pair).source);
  forEachPair(
      {.source = path, .sides = {.pair = pair, .isGlossary = true, .canBeNamed = false}},
      [&](const TextPair &term) {
        constexpr std::size_t longestTerm = 1000;
        if (std::max(term.source.size(), term.target.size()) > longestTerm)
          throw Error("{}, line {}: a term may have at most {} bytes; whole texts belong in "
                      "a memory",
                      path.string(), term.line, longestTerm);
        if (term.target.empty() && term.source.find(" = ") != std::string_view::npos)
          throw Error(
              "{}, line {}: a term and its target must be parted by a tab, a comma or a semicolon",
              path.string(), term.line);
        glossary.add(term.source, term.target);
      });
  return glossary;
}

void readMemory(const std::filesystem::path &path, const std::string &pair, Memory &memory) {
  const Corpus corpus{.source = path,
                      .sides = {.pair = pair, .canBeNamed = false, .keepsLayout = true}};
  const std::optional<Document> catalogue = readCatalogue(corpus);
  if (!catalogue) {
    forEachPair(corpus, [&](const TextPair &entry) {
      memory.add({.source = std::string(entry.source), .target = std::string(entry.target)});
    });
    return;
  }
  for (const TranslatedUnit &translated : catalogue->approved)
    memory.add(entryOf(translated, /*isApproved=*/true));
  for (const TranslatedUnit &translated : catalogue->drafts)
    memory.add(entryOf(translated, /*isApproved=*/false));
}

} // namespace heddle::runtime
