#include "compiler/tools/heddle/Cache.h"
#include "frontend/training/TextSample.h"
#include "runtime/core/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

void checkOutputFolder(const fs::path &output, const BuildFlags &flags) {
  std::error_code absent;
  if (equivalent(output, flags.model, absent) || equivalent(output, flags.weights, absent))
    throw Error("cannot train into {}: the run starts from it, and would overwrite it; give -o "
                "a new folder, or to resume a run, repeat its command",
                output.string());
  if (exists(output / "model.safetensors", absent) && !exists(output / "training", absent))
    throw Error("{} already holds a model, and no run to continue; give -o a new folder",
                output.string());
  fs::path nearest = absolute(output);
  while (!exists(nearest, absent))
    nearest = nearest.parent_path();
  if (!is_directory(nearest))
    throw Error("cannot write {}: {} is not a folder", output.string(), nearest.string());
  if (access(nearest.c_str(), W_OK | X_OK) != 0)
    throw Error("cannot write {}: {}", output.string(), std::strerror(errno));
}

/// Reads all of `corpus`, so that what the trainer would refuse is refused before it is compiled.
void checkCorpus(const Corpus &corpus) {
  for (const fs::path &file : {corpus.source, corpus.target})
    if (std::error_code absent; is_other(file, absent))
      throw Error(
          "{} is a pipe or a device, but a corpus is read more than once; save it in a file",
          file.string());
  auto hasText = [](std::string_view line) { return !llvm::StringRef(line).trim().empty(); };
  bool usable = false;
  int64_t pairs = forEachPair(corpus, [&](const TextPair &pair) {
    usable = usable || (hasText(pair.source) && hasText(pair.target));
  });
  if (!usable)
    throw Error("{} have {} pairs, but 0 with text on both sides", corpus.name(), pairs);
}

/// Whether most sources have a word. A translator copies a line without one, such as a number or a
/// formula, unless its model is marked as having learnt from just such lines.
bool isProse(const Corpus &corpus) {
  auto isLetter = [](char c) { return llvm::isAlpha(c) || !llvm::isASCII(c); };
  int64_t worded = 0;
  int64_t pairs = forEachPair(corpus, [&](const TextPair &pair) {
    auto word = std::ranges::adjacent_find(pair.source, std::logical_and(), isLetter);
    worded += word != pair.source.end() ? 1 : 0;
  });
  return 2 * worded > pairs;
}

TextSample sampleOf(const Corpus &corpus) {
  TextSample text;
  forEachPair(corpus, [&](const TextPair &pair) {
    text.add(pair.source);
    text.add(pair.target);
  });
  return text;
}

std::string newVocabulary(const TrainFlags &flags, const VocabularyNeeds &needs,
                          Reporter &reporter) {
  TextSample text = sampleOf(flags.corpus);
  int64_t size = flags.vocabularySize.value_or(needs.rows.value_or(suitableVocabularySize(text)));
  reporter.progress(fmt::format("learning a vocabulary of {} pieces", size), 0, 0);
  std::string vocabulary = learnVocabulary(text, size, needs);
  if (int64_t pieces = countPieces(vocabulary); pieces < size)
    reporter.say(fmt::format(
        "note: the corpus is too small for {} pieces, so the vocabulary has {}", size, pieces));
  return vocabulary;
}

/// Learns a vocabulary, unless the output folder has one. The trainer puts it there before its
/// first step, so a command that fails sooner leaves nothing to bind the next.
std::string settleVocabulary(const TrainFlags &flags, const VocabularyNeeds &needs,
                             Reporter &reporter) {
  if (needs.rows && flags.vocabularySize > needs.rows)
    throw Error("--vocab-size {}: the model has room for only {} tokens", *flags.vocabularySize,
                *needs.rows);
  fs::path file = flags.output / "spiece.model";
  if (std::error_code absent; !exists(file, absent))
    return newVocabulary(flags, needs, reporter);

  std::string vocabulary = readVocabulary(file, needs);
  int64_t pieces = countPieces(vocabulary), asked = flags.vocabularySize.value_or(pieces);
  // A corpus that was too small gave fewer pieces than were asked for, and would again.
  if (asked > pieces)
    asked = countPieces(learnVocabulary(sampleOf(flags.corpus), asked, needs));
  if (asked != pieces)
    throw Error(
        "--vocab-size {}: {} has {} pieces; go on as the run began, or give -o a new folder",
        *flags.vocabularySize, file.string(), pieces);
  reporter.say(fmt::format("using the vocabulary in {} ({} pieces)", file.string(), pieces));
  return vocabulary;
}

} // namespace

void train(BuildFlags flags, const TrainFlags &training, std::vector<std::string> arguments,
           Reporter &reporter) {
  flags.emit = "trainer";
  if (!isDefinitionFile(flags.model) || !flags.weights.empty()) {
    flags.seed.reset(); // It is then only for the trainer.
    if (training.vocabularySize)
      throw Error(
          "--vocab-size is for a new model, but {} has weights, and so its tokens are settled",
          flags.weights.empty() ? flags.model : flags.weights);
  }
  checkOutputFolder(training.output, flags);
  reporter.progress("reading the corpus", 0, 0);
  checkCorpus(training.corpus);
  if (training.validation)
    checkCorpus(*training.validation);
  flags.rawText = !isProse(training.corpus);

  Build job(flags, reporter, [&](const VocabularyNeeds &needs) {
    return settleVocabulary(training, needs, reporter);
  });
  become(compileIntoCache(job, reporter), std::move(arguments), reporter);
}

} // namespace heddle
