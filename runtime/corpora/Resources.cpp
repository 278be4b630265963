#include "runtime/corpora/Resources.h"

#include "runtime/corpora/Readers.h"
#include "runtime/support/Error.h"

namespace heddle::runtime {

Glossary readGlossary(const std::filesystem::path &path, const std::string &pair) {
  Glossary glossary(LanguagePair::named(pair).source);
  forEachPair({.source = path, .sides = {.pair = pair, .isGlossary = true, .canBeNamed = false}},
              [&](const TextPair &term) {
                constexpr std::size_t longestTerm = 1000;
                if (std::max(term.source.size(), term.target.size()) > longestTerm)
                  throw Error(
                      "{}, line {}: a term may have at most {} bytes; whole texts belong in "
                      "a memory",
                      path.string(), term.line, longestTerm);
                glossary.add(term.source, term.target);
              });
  return glossary;
}

void readMemory(const std::filesystem::path &path, const std::string &pair, Memory &memory) {
  const Corpus corpus{.source = path, .sides = {.pair = pair, .canBeNamed = false}};
  const std::optional<Document> catalogue = readCatalogue(corpus);
  if (!catalogue) {
    forEachPair(corpus, [&](const TextPair &entry) {
      memory.add({.source = std::string(entry.source), .target = std::string(entry.target)});
    });
    return;
  }
  for (const auto *units : {&catalogue->approved, &catalogue->drafts})
    for (const auto &[unit, target] : *units)
      memory.add({.source = spell(unit.source),
                  .target = spell(target),
                  .context = {.name = unit.context, .pluralForm = unit.form},
                  .isApproved = units == &catalogue->approved});
}

} // namespace heddle::runtime
