#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"
#include "runtime/training/data/LineReader.h"
#include "runtime/training/data/Names.h"
#include "runtime/training/data/Readers.h"

#include <nlohmann/json.hpp>

namespace heddle {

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

} // namespace heddle
