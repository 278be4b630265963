#include "runtime/corpora/Corpus.h"

#include "runtime/corpora/FileReader.h"
#include "runtime/corpora/Names.h"
#include "runtime/corpora/Readers.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#include <nlohmann/json.hpp>

namespace heddle {
namespace {

/// Whether the rest of a file is blank. It is read to its end, for the count.
bool restIsBlank(LineReader &lines) {
  bool blank = true;
  for (std::string line; lines.read(line);)
    blank = blank && runtime::isBlank(line);
  return blank;
}

void readAligned(const Corpus &corpus, const PairHandler &use) {
  LineReader sources(corpus.source), targets(corpus.target);
  std::string source, target;
  while (sources.read(source) && targets.read(target))
    if (sources.linesRead() > 1 || !corpus.sides.skipsHeaders ||
        !isHeader({source, target}, {.pair = corpus.sides.pair}))
      use({.source = source, .target = target, .line = sources.linesRead()});

  // An editor may have left blank lines at the end of one.
  const bool sourceIsSpare = runtime::isBlank(source), sourcesEnd = restIsBlank(sources);
  if (!restIsBlank(targets) || !sourcesEnd || !sourceIsSpare)
    throw Error("{} has {} lines but {} has {}; each line of one must translate that of the other",
                corpus.source.string(), sources.linesRead(), corpus.target.string(),
                targets.linesRead());
}

/// Each line is a JSON object, which has the two sides itself or in its member "translation".
void readJsonLines(const Corpus &corpus, const PairHandler &use) {
  LineReader lines(corpus.source);
  NamedRecords records(corpus, use);
  for (std::string line; lines.read(line);) {
    if (runtime::isBlank(line))
      continue;
    const auto whole = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!whole.is_object())
      throw Error(R"({}, line {}: this row is not a whole JSON object; JSON Lines has one on each )"
                  R"(line, such as {{"translation": {{"en": "Yes.", "de": "Ja."}}}})",
                  corpus.name(), lines.linesRead());
    const auto nested = whole.find("translation");
    const nlohmann::json &record = nested != whole.end() && nested->is_object() ? *nested : whole;

    NameList names;
    std::vector<NameList> texts;
    for (const auto &[name, value] : record.items()) {
      if (value.is_structured())
        continue;
      names.push_back(name);
      // A table's cell such as 42 may have been exported as a number.
      texts.emplace_back(1, value.is_string() ? value.get<std::string>()
                            : value.is_null() ? ""
                                              : value.dump());
    }
    if (corpus.sides.targetsSuffice && corpus.sides.columns.empty() && record.contains("text") &&
        record["text"].is_string())
      use({.source = "",
           .target = onOneLine(record["text"].get<std::string>()),
           .line = lines.linesRead()});
    else
      records.add(names, texts, lines.linesRead());
  }
  records.finish();
}

void readSingle(const Corpus &corpus, const PairHandler &use) {
  if (std::error_code absent; is_other(corpus.source, absent))
    throw Error(
        "{} is a pipe or a device, but a corpus of one file is read more than once; save it "
        "in a file",
        corpus.name());
  const std::string extension = extensionOf(corpus.source), opening = openingOf(corpus.source);
  if (const auto catalogue = readCatalogue(corpus))
    readApproved(*catalogue, use);
  else if (extension == ".tmx" || opening.starts_with("<?xml") || opening.starts_with("<tmx"))
    readTmx(corpus, use);
  else if (extension == ".jsonl" || extension == ".json" || opening.starts_with("{\""))
    readJsonLines(corpus, use);
  else
    readTable(corpus, extension, use);
}

} // namespace

std::string extensionOf(const std::filesystem::path &path) {
  const std::string last = runtime::lowerAscii(path.extension().string());
  return last == ".gz" || last == ".zst" ? extensionOf(path.stem()) : last;
}

std::string openingOf(const std::filesystem::path &path) {
  std::string opening(ByteReader(path).read().substr(0, 256));
  std::erase_if(opening, [](unsigned char c) { return c <= ' ' || c > '~'; });
  return opening;
}

std::int64_t forEachPair(const Corpus &corpus, const PairHandler &use) {
  std::int64_t count = 0;
  (corpus.target.empty() ? readSingle : readAligned)(corpus, [&](const TextPair &pair) {
    ++count;
    use(pair);
  });
  if (count == 0 && !corpus.sides.isGlossary)
    throw Error("{} {} empty: there are 0 lines with a pair", corpus.name(),
                corpus.target.empty() ? "is" : "are");
  return count;
}

} // namespace heddle
