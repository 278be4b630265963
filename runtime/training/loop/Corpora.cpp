#include "runtime/training/loop/Corpora.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/training/data/CorpusChecks.h"

namespace heddle::runtime {
namespace {

/// The start of a text, without what a terminal would act on.
std::string excerptOf(std::string_view text) {
  constexpr std::size_t most = 40;
  std::u32string characters = decodeUtf8(text);
  std::ranges::replace_if(
      characters, [](char32_t c) { return c < U' ' || (c >= 0x7f && c <= 0x9f); }, U' ');
  return encodeUtf8(characters.substr(0, most)) + (characters.size() > most ? "..." : "");
}

/// Runs all the checks on a corpus, and puts what they find into words.
class CorpusChecker {
public:
  explicit CorpusChecker(const Corpus &corpus) : name(corpus.name()), swap(corpus.sides.pair) {}

  void add(const TextPair &pair) {
    if (first.empty() && !isBlank(pair.target))
      first = fmt::format(R"(the first pair, on line {}: "{}" -> "{}")", pair.line,
                          excerptOf(pair.source), excerptOf(pair.target));
    shift.add(pair);
    swap.add(pair);
    characters[HEDDLE_SOURCE].add(pair.source);
    characters[HEDDLE_TARGET].add(pair.target);
  }

  void addWarnings(std::vector<std::string> &report) {
    for (const std::optional<std::string> &warning : {shift.warning(), swap.warning()})
      if (warning)
        report.push_back(fmt::format("warning: in {}, {}", name, *warning));
  }

  void addUnknown(std::vector<std::string> &report, const Tokenizer &tokenizer) const {
    if (tokenizer.unknownToken() == noToken)
      return;
    std::map<std::string, std::int64_t> unknown;
    for (const heddle_domain side : {HEDDLE_SOURCE, HEDDLE_TARGET})
      for (const auto &[text, count] : characters[side].all())
        if (std::ranges::count(side == HEDDLE_SOURCE ? tokenizer.encode(text)
                                                     : tokenizer.encodeBare(text),
                               tokenizer.unknownToken()) > 0)
          unknown[text] += count;
    if (!unknown.empty())
      report.push_back(fmt::format("the vocabulary lacks these characters of {}: {}", name,
                                   listCharacters(unknown)));
  }

  /// The first pair, which shows whether the right columns were read, and no header as text.
  std::string first;

private:
  std::string name;
  ShiftDetector shift;
  SwapDetector swap;
  std::array<CharacterCounts, HEDDLE_SIDES> characters;
};

Corpus withSides(Corpus corpus, const Job &job, const heddle_program &program) {
  corpus.sides.columns = job.columns;
  corpus.sides.targetsSuffice = !hasSource(program);
  corpus.sides.skipsHeaders = job.recipe.skipsHeaders;
  corpus.sides.pair = Task::of(program).defaultPair().codes();
  return corpus;
}

Dataset readTraining(const Job &job, const heddle_program &program, const Tokenizer &tokenizer,
                     std::vector<std::string> &report) {
  const Corpus corpus = withSides(job.training, job, program);
  CorpusChecker checker(corpus);
  Dataset data(corpus, program, tokenizer, job.recipe.maxLength,
               [&](const TextPair &pair) { checker.add(pair); });
  report.push_back(checker.first);
  checker.addUnknown(report, tokenizer);
  checker.addWarnings(report);
  return data;
}

/// Holds out a twentieth of the pairs, up to a number that measures a loss well enough, or none if
/// that would be too few. An unshuffled run is for comparing with other trainers, and keeps all.
std::int64_t suitableHoldOut(const Dataset &data, const Recipe &recipe) {
  constexpr std::int64_t share = 20, fewest = 10, most = 500;
  const std::int64_t count = recipe.shuffle ? std::min(data.countUnique() / share, most) : 0;
  return count < fewest ? 0 : count;
}

} // namespace

Corpora::Corpora(const Job &job, const heddle_program &program, const Tokenizer &tokenizer)
    : training(readTraining(job, program, tokenizer, report)) {
  // `read` goes through the corpus, and shows each pair to the handler that it is given.
  const auto addTest = [&](const Corpus &given, const std::string &name, const auto &read) {
    const Corpus corpus = withSides(given, job, program);
    CorpusChecker checker(corpus);
    TestSet &test = tests.emplace_back(TestSet{.name = name, .pairs = {}});
    read(corpus, [&](const TextPair &pair) {
      checker.add(pair);
      if (!isBlank(pair.source) || !isBlank(pair.target))
        test.pairs.push_back({std::string(pair.source), std::string(pair.target)});
    });
    checker.addWarnings(report);
  };

  if (job.validation) {
    addTest(*job.validation, "validation", [&](const Corpus &corpus, const PairHandler &watch) {
      validation.emplace(corpus, program, tokenizer, job.recipe.maxLength, watch);
    });
  } else if (heldOut =
                 job.recipe.holdOut ? *job.recipe.holdOut : suitableHoldOut(training, job.recipe);
             heldOut > 0) {
    validation = training.holdOut(heldOut);
    tests.push_back({.name = "validation", .pairs = {}});
    for (std::int64_t pair = 0; pair < heldOut; ++pair)
      tests.back().pairs.push_back(validation->textsOf(pair));
  }

  std::vector<std::string> counts{"training set: " + training.summary()};
  if (validation)
    counts.push_back(fmt::format("validation set: {}{}", validation->summary(),
                                 heldOut > 0 ? ", held out of the training corpus" : ""));
  else if (!job.recipe.holdOut)
    counts.emplace_back("no validation set: see --valid and --hold-out");
  for (const Corpus &corpus : job.tests) {
    addTest(corpus, corpus.source.string(), forEachPair);
    counts.push_back(
        fmt::format("test set {}: {} pairs", corpus.name(), tests.back().pairs.size()));
  }
  // Plain text has nothing to translate.
  std::erase_if(tests, [](const TestSet &test) {
    return std::ranges::all_of(test.pairs, isBlank, &Texts::source);
  });
  report.insert(report.begin(), counts.begin(), counts.end());
}

} // namespace heddle::runtime
