#include "compiler/tools/heddle/Cache.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/load/Peft.h"
#include "frontend/load/TrainedFolder.h"
#include "frontend/tokenizers/Vocabulary.h"
#include "frontend/tuning/AddCharacters.h"
#include "frontend/tuning/Freeze.h"
#include "runtime/support/Error.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/training/data/CorpusChecks.h"
#include "runtime/training/store/Checkpoints.h"
#include "runtime/training/store/FolderLayout.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

void checkOutputFolder(const fs::path &output, const BuildFlags &flags) {
  std::error_code absent;
  if (equivalent(output, flags.model, absent) || equivalent(output, flags.weights, absent) ||
      equivalent(output, flags.base, absent))
    throw Error("cannot train into {}: the run starts from it, and would overwrite it; give -o "
                "a new folder, or to resume a run, repeat its command",
                output.string());
  if (exists(output / layoutOf(flags.lora > 0).weights, absent) &&
      !exists(output / "training", absent))
    throw Error("{} already holds a model, and no run to continue; give -o a new folder",
                output.string());
  checkSameLayout(output, flags.lora > 0);
  fs::path nearest = absolute(output);
  while (!exists(nearest, absent))
    nearest = nearest.parent_path();
  if (!is_directory(nearest))
    throw Error("cannot write {}: {} is not a folder", output.string(), nearest.string());
  if (access(nearest.c_str(), W_OK | X_OK) != 0)
    throw Error("cannot write {}: {}", output.string(), std::strerror(errno));
}

/// The rank of the adapter to learn in `output`, or 0. A run keeps the one that it began with.
int64_t rankFor(const fs::path &output, int64_t asked) {
  const runtime::Checkpoints checkpoints(output);
  LocalFolder run(output);
  if (checkpoints.empty() || !run.has(peftConfigName))
    return asked;
  const int64_t rank = PeftConfig::read(run, [](std::string_view) {}).rank;
  if (asked != 0 && asked != rank && checkpoints.hasProgress())
    throw Error("the run in {} has --lora {}, not {}; go on as it began, or give -o a new folder",
                output.string(), rank, asked);
  return asked != 0 ? asked : rank;
}

/// What the compiler needs to know of a corpus in order to compile a trainer for it.
struct Survey {
  /// Whether most sources have a word. A translator copies a line without one, such as a number or
  /// a formula, unless its model is marked as having learnt from just such lines.
  bool isProse = true;
  /// A sample to learn a vocabulary from. It is gathered only for a new model.
  TextSample text;
  /// The characters that the vocabulary must cover. They are counted only for a pretrained model.
  runtime::CharacterCounts characters;
};

/// Whether a line has two letters in a row, or one of a script that puts no spaces between words.
bool hasWord(std::string_view line) {
  std::u32string text = runtime::decodeUtf8(line);
  std::erase_if(text, runtime::isMark);
  return std::ranges::any_of(text, runtime::isUnspaced) ||
         std::ranges::adjacent_find(text, std::logical_and(), runtime::isLetter) != text.end();
}

/// Reads all of `corpus`, so that what the trainer would refuse is refused before it is compiled.
Survey survey(Corpus corpus, const Sides &sides, bool sampled) {
  for (const fs::path &file : {corpus.source, corpus.target})
    if (std::error_code absent; is_other(file, absent))
      throw Error(
          "{} is a pipe or a device, but a corpus is read more than once; save it in a file",
          file.string());
  auto hasText = [](std::string_view line) { return !llvm::StringRef(line).trim().empty(); };

  Survey found;
  int64_t usable = 0, worded = 0;
  corpus.sides = sides;
  int64_t pairs = forEachPair(corpus, [&](const TextPair &pair) {
    for (const std::string_view side : {pair.source, pair.target})
      sampled ? found.text.add(side) : found.characters.add(side);
    if (!hasText(pair.target) || !(hasText(pair.source) || sides.targetsSuffice))
      return;
    ++usable;
    worded += hasWord(pair.source) || sides.targetsSuffice ? 1 : 0;
  });
  if (usable == 0)
    throw Error("there are {} pairs in {}, but 0 with text on both sides", pairs, corpus.name());
  found.isProse = 2 * worded > usable;
  return found;
}

std::string newVocabulary(const TrainFlags &flags, const TextSample &text,
                          const VocabularyNeeds &needs, Reporter &reporter) {
  int64_t size = flags.vocabularySize.value_or(needs.rows.value_or(suitableVocabularySize(text)));
  reporter.progress(fmt::format("learning a vocabulary of {} pieces", size), 0, 0);
  std::string vocabulary = learnVocabulary(text, size, needs);
  if (int64_t pieces = countPieces(vocabulary); pieces < size)
    reporter.say(fmt::format(
        "note: the corpus is too small for {} pieces, so the vocabulary has {}", size, pieces));
  return vocabulary;
}

/// Learns a vocabulary, unless the output folder has one. It is the trainer that writes it there,
/// so a command that fails before then leaves the next one free to choose another.
std::string vocabularyFor(const TrainFlags &flags, const TextSample &text,
                          const VocabularyNeeds &needs, Reporter &reporter) {
  if (needs.rows && flags.vocabularySize > needs.rows)
    throw Error("--vocab-size {}: the model has room for only {} tokens", *flags.vocabularySize,
                *needs.rows);
  fs::path file = flags.output / "spiece.model";
  if (std::error_code absent; !exists(file, absent))
    return newVocabulary(flags, text, needs, reporter);

  std::string vocabulary = readVocabulary(file, needs);
  int64_t pieces = countPieces(vocabulary), asked = flags.vocabularySize.value_or(pieces);
  // A corpus that was too small gave fewer pieces than were asked for, and would again.
  if (asked > pieces)
    asked = countPieces(learnVocabulary(text, asked, needs));
  if (asked != pieces)
    throw Error(
        "--vocab-size {}: {} has {} pieces; go on as the run began, or give -o a new folder",
        *flags.vocabularySize, file.string(), pieces);
  reporter.say(fmt::format("using the vocabulary in {} ({} pieces)", file.string(), pieces));
  return vocabulary;
}

/// Gives a pretrained model the characters that it lacks. A run keeps those that it began with.
void extendVocabulary(LoadedModel &model, const BuildFlags &flags, const TrainFlags &training,
                      const Survey &corpus, Reporter &reporter) {
  if (!canAddCharacters(model))
    return;
  if (flags.lora > 0) {
    Characters lacking = charactersToAdd(model, corpus.characters.all());
    std::erase_if(lacking, [](const auto &character) { return character.second == 0; });
    if (!lacking.empty() && !training.keepVocabulary)
      reporter.say(fmt::format("warning: an adapter adds no tokens, so only a run without --lora "
                               "can teach the model these characters: {}",
                               runtime::listCharacters(lacking)));
    return;
  }
  Characters added;
  if (runtime::Checkpoints(training.output).hasProgress()) {
    added = charactersAddedIn(training.output, model);
  } else if (!training.keepVocabulary) {
    added = charactersToAdd(model, corpus.characters.all());
    if (!added.empty())
      reporter.say(fmt::format("adding tokens for characters that the vocabulary lacks: {}",
                               runtime::listCharacters(added)));
  }
  if (added.empty())
    return;
  model = withCharacters(model, added);
  if (!flags.freeze.empty())
    freeze(*model.module, flags.freeze);
}

} // namespace

void train(BuildFlags flags, const TrainFlags &training, std::vector<std::string> arguments,
           Reporter &reporter) {
  flags.emit = "trainer";
  const bool isNew = isDefinitionFile(flags.model) && flags.weights.empty();
  if (!isNew) {
    flags.seed.reset(); // There are no weights to draw, so only the trainer needs the seed.
    if (training.vocabularySize)
      throw Error(
          "--vocab-size is for a new model, but {} has weights, and so its tokens are settled",
          flags.weights.empty() ? flags.model : flags.weights);
  }
  flags.lora = rankFor(training.output, flags.lora);
  checkOutputFolder(training.output, flags);
  // A run keeps its pair and its prompt, and its layers in f32 until the flag names others.
  if (const fs::path file = training.output / layoutOf(flags.lora > 0).config;
      !runtime::Checkpoints(training.output).empty() && exists(file)) {
    const nlohmann::json config = readJsonObject(file);
    if (flags.keptInF32.empty())
      flags.keptInF32 = keptInF32(config);
    if (!flags.prompt)
      flags.prompt = recordedPrompt(config);
    if (flags.pair.empty())
      flags.pair = trainedPair(config);
  }

  Survey corpus;
  LoadOptions load;
  load.isRawText = [&](Sides sides) {
    reporter.progress("reading the corpus", 0, 0);
    sides.columns = training.columns;
    corpus = survey(training.training, sides, /*sampled=*/isNew);
    if (training.validation)
      survey(*training.validation, sides, /*sampled=*/false);
    for (const Corpus &test : training.tests)
      survey(test, sides, /*sampled=*/false);
    return !corpus.isProse;
  };
  load.vocabulary = [&](const VocabularyNeeds &needs) {
    return vocabularyFor(training, corpus.text, needs, reporter);
  };
  Build job(flags, reporter, load);
  if (runtime::Checkpoints(training.output).hasProgress())
    checkSameBase(training.output, job.model.folder);
  extendVocabulary(job.model, flags, training, corpus, reporter);
  become(compileIntoCache(job, reporter), std::move(arguments), reporter);
}

} // namespace heddle
