#include "runtime/session/Documents.h"

#include "runtime/session/PhraseSegment.h"
#include "runtime/support/Task.h"
#include "runtime/support/Utf8.h"

#include <map>

namespace heddle::runtime {
namespace {

/// A script's subtag tells two written languages apart only for Chinese, among those of the models.
std::string tagOf(const ModelLanguage &language) {
  if (language.code == "zh" && language.alias.ends_with("Hant"))
    return "zh-Hant";
  return language.code;
}

/// The distinct segments of some units, as lines that are made only when they are asked for.
class UnitLines final : public LineSource {
public:
  explicit UnitLines(std::span<const TextUnit> units) : units(units) {}

  void add(std::size_t unit) {
    const PhraseSegment segment(units[unit].source);
    const auto [entry, isNew] =
        known.try_emplace({segment.identity(), units[unit].count}, users.size());
    if (isNew)
      users.emplace_back();
    users[entry->second].push_back(unit);
  }

  [[nodiscard]] bool mayWait() const override { return false; }

  std::optional<std::vector<Line>> read(const std::stop_token & /*stop*/) override {
    known.clear();
    if (next == users.size())
      return std::nullopt;
    const TextUnit &unit = units[users[next++].front()];
    PhraseSegment segment(unit.source);
    const bool overflowed = segment.text.size() > maxLineBytes;
    return {{Line{.number = static_cast<std::int64_t>(next),
                  .text = overflowed ? "" : std::move(segment.text),
                  .ending = {},
                  .overflowed = overflowed,
                  .spans = std::move(segment.spans),
                  .count = unit.count}}};
  }

  /// For each segment, the units that have it.
  std::vector<std::vector<std::size_t>> users;

private:
  std::span<const TextUnit> units;
  std::map<std::pair<std::string, std::optional<std::int64_t>>, std::size_t> known;
  std::size_t next = 0;
};

/// A draft must stay marked as one, so only a bilingual file can take it.
std::optional<Translation> recallUnit(const Memory &memory, const TextUnit &unit,
                                      bool isBilingual) {
  const auto entry =
      memory.find(spell(unit.source), {.name = unit.context, .pluralForm = unit.form}, isBilingual);
  if (!entry)
    return std::nullopt;
  // A message's translator has chosen where its lines break.
  Phrase source = unit.source;
  if (isBilingual)
    std::erase_if(source, [](const Piece &piece) {
      return piece.kind == Piece::Kind::Break && isBlank(piece.text);
    });
  std::optional<Phrase> target = findPieces(entry->target, source);
  if (!target)
    return std::nullopt;
  return Translation{.target = std::move(*target), .isApproved = entry->isApproved};
}

void checkCanTranslateDocuments(const heddle_program &program, const TranslateOptions &options) {
  if (options.raw || !options.prefix.empty())
    throw InvalidArgument("a document is translated sentence by sentence, and so can be neither "
                          "raw nor given a target prefix");
  if (taskOf(program).input != HEDDLE_INPUT_SENTENCES)
    throw InvalidArgument("this model takes whole lines, and cannot translate a document; build it "
                          "with --pair, or give the format as lines");
}

} // namespace

DocumentLanguages documentLanguages(const heddle_program &program, std::string_view name) {
  const Pair pair = blameCaller([&] { return Task::of(program).findPair(name); });
  return {.source = tagOf(pair.source), .target = tagOf(pair.target)};
}

DocumentResult translateDocument(Session &session, const Document &document,
                                 const TranslateOptions &given, const ProgressHandler &onProgress) {
  checkCanTranslateDocuments(session.model().program, given);
  TranslateOptions options = given;
  options.search.nBest = 1;
  options.attention.reset();
  options.isDocument = true;
  options.hasLabels = document.hasLabels;

  std::vector<std::optional<Translation>> translations(document.units.size());
  UnitLines lines(document.units);
  for (std::size_t i = 0; i < translations.size(); ++i) {
    if (options.resources.memory != nullptr)
      translations[i] =
          recallUnit(*options.resources.memory, document.units[i], document.isBilingual);
    if (!translations[i] && !document.units[i].isForPeople)
      lines.add(i);
  }

  DocumentResult result;
  std::multimap<std::pair<std::int64_t, std::size_t>, Notice> notices;
  const auto take = [&](const LineResult &line, std::size_t index) {
    const TextUnit &unit = document.units[index];
    const auto report = [&](Notice notice) {
      if (!unit.key.empty())
        notice.message = fmt::format("{:.200}: {}", unit.key, notice.message);
      notices.emplace(std::pair(unit.line, index), std::move(notice));
    };
    std::ranges::for_each(line.notices, report);
    if (line.failed())
      return;
    std::optional<Phrase> target = PhraseSegment(unit.source).read(line.text());
    if (!target)
      report({Notice::Kind::Untranslated,
              "the translation did not keep the markup, so text was copied"});
    // A catalogue needs even a translation that is its source again.
    else if (document.isBilingual || *target != unit.source)
      translations[index] = {.target = std::move(*target)};
    result.score += line.alternatives.front().score;
  };
  session.translate(lines, options, [&](std::span<const LineResult> done) {
    for (const LineResult &line : done)
      for (const std::size_t unit : lines.users[line.number - 1])
        take(line, unit);
    if (onProgress)
      onProgress(done.back().number, lines.users.size());
  });

  WrittenDocument written = document.write(translations);
  result.bytes = std::move(written.bytes);
  for (auto &[line, message] : written.warnings)
    notices.emplace(std::pair(line, translations.size()),
                    Notice{Notice::Kind::Document, std::move(message)});
  for (auto &[place, notice] : notices)
    result.notices.push_back({.line = place.first, .notice = std::move(notice)});
  return result;
}

} // namespace heddle::runtime
