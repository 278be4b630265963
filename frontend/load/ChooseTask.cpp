#include "frontend/load/ChooseTask.h"

#include "frontend/checkpoint/Config.h"
#include "frontend/load/ChoosePrompt.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/support/Language.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <set>

namespace heddle {
namespace {

using nlohmann::json;
using runtime::Frame;
using runtime::ModelLanguage;
using runtime::Task;

/// In `--pair`, this stands for every pair that the model has.
constexpr std::string_view allPairs = "all";
/// A beam search reads a candidate for each stop token, and a step gives only so many.
constexpr std::size_t mostStopTokens = 16;

/// The pairs that the user has asked for, in lower case. Otherwise it is the one that the model was
/// trained for, if there is one.
std::vector<std::string> wantedPairs(const json &config, const LoadOptions &options) {
  const bool onlyContinues = options.prompt == barePrompt && !options.training;
  const std::string given = options.pair.empty() && !onlyContinues
                                ? trainedPair(config)
                                : llvm::StringRef(options.pair).lower();
  std::vector<std::string> names;
  if (given.empty())
    return names;
  for (const llvm::StringRef name : llvm::split(given, ',')) {
    if (name.trim().empty())
      throw Error("--pair {}: a pair is missing; a list is written as en-de,en-fr", given);
    names.push_back(name.trim().str());
  }
  if (options.training && (names.size() > 1 || names.front() == allPairs))
    throw Error("--pair {}: a model is trained on one pair at a time", given);
  return names;
}

/// Adds pairs to a task, each once, so that they share its languages and frames.
class PairAdder {
public:
  explicit PairAdder(Task &task) : task(task) {}

  /// Adds the pair of each source with each target. It leaves out those of a language with itself
  /// unless that is the only one, which the user has then asked for.
  void add(llvm::ArrayRef<ModelLanguage> sources, llvm::ArrayRef<ModelLanguage> targets,
           const Frame &frame) {
    const bool isSingle = sources.size() == 1 && targets.size() == 1;
    const uint16_t frameIndex = indexIn(task.frames, frame);
    std::vector<uint16_t> targetIndices;
    targetIndices.reserve(targets.size());
    for (const ModelLanguage &target : targets)
      targetIndices.push_back(indexIn(task.languages, target));
    for (const ModelLanguage &source : sources) {
      const uint16_t sourceIndex = indexIn(task.languages, source);
      for (const auto [target, targetIndex] : llvm::zip(targets, targetIndices))
        if ((isSingle || source.name != target.name) &&
            names.emplace(source.name, target.name).second)
          task.pairs.push_back({.source = sourceIndex, .target = targetIndex, .frame = frameIndex});
    }
  }

private:
  /// Appends `item` if `items` lacks it.
  template <class Item>
  static uint16_t indexIn(std::vector<Item> &items, const Item &item) {
    const auto index = llvm::find(items, item) - items.begin();
    if (index > std::numeric_limits<uint16_t>::max())
      throw Error("--pair: a program has room for only {} languages or prefixes", index);
    if (index == std::ssize(items))
      items.push_back(item);
    return static_cast<uint16_t>(index);
  }

  Task &task;
  std::set<std::pair<std::string, std::string>> names;
};

/// Whether the start token goes before each prompt. transformers leaves it to the tokenizer to
/// begin one, but a definition's has the start token.
bool promptsHaveStartToken(const TaskSubject &subject, const json &config) {
  return subject.info.sourceVocabulary == 0 &&
         config.value("model_type", json(ownModelType)) == ownModelType;
}

/// What goes around a text, apart from any prefix.
Frame frameFor(const TaskSubject &subject, const json &config, bool isTagged) {
  const bool hasSource = subject.info.sourceVocabulary != 0;
  const auto start = static_cast<runtime::Token>(subject.info.startToken);
  const auto end = static_cast<runtime::Token>(subject.info.endToken);
  const bool isOwnPrompt = promptsHaveStartToken(subject, config);
  if (subject.tokenizer && !isOwnPrompt)
    return subject.tokenizer->frame(hasSource, end, isTagged);
  return hasSource || isOwnPrompt ? Frame::plain(hasSource, start, end) : Frame();
}

/// Adds every pair that the tags allow. The first is the one that the tokenizer was saved for, and
/// if it lacks either language, the source is English where there is such a tag.
void addAllTaggedPairs(PairAdder &adder, const Languages &languages, const Frame &frame,
                       const std::string &model) {
  std::vector<ModelLanguage> targets = languages.tagged(), sources = targets;
  if (languages.placement == Languages::TargetOpensSource) {
    if (languages.source.empty())
      throw Error("{} does not say which language it reads, so --pair must list its pairs, as in "
                  "en-de,en-fr; its tags are {}",
                  model, languages.list());
    sources = {untaggedLanguage(languages.source)};
  }
  const auto putFirst = [](std::vector<ModelLanguage> &all, const std::string &name) {
    const auto found = llvm::find_if(all, [&](const ModelLanguage &language) {
      return runtime::sameName(name, language.alias) || runtime::sameName(name, language.name);
    });
    if (found != all.end())
      std::rotate(all.begin(), found, found + 1);
  };
  putFirst(sources, languages.source.empty() ? "en" : languages.source);
  putFirst(targets, languages.target);
  adder.add(sources, targets, frame);
}

/// For a model whose tokenizer knows its languages.
void addTaggedPairs(Task &task, std::vector<std::string> wanted, const TaskSubject &subject,
                    const json &config) {
  Languages languages = subject.tokenizer->languages;
  if (const std::string trained = trainedPair(config); !trained.empty())
    std::tie(languages.source, languages.target) = splitPair(trained);
  // The empty name is that of the pair that the tokenizer was saved for.
  if (wanted.empty())
    wanted.emplace_back();

  PairAdder adder(task);
  for (const std::string &name : wanted) {
    if (name == allPairs && !languages.tags.empty()) {
      addAllTaggedPairs(adder, languages, frameFor(subject, config, true), subject.name);
      continue;
    }
    const auto [source, target] = languages.choose(name == allPairs ? "" : name, subject.name);
    const bool isTagged = target.tag != runtime::noToken;
    if (!isTagged && !languages.tags.empty() && !wasTrainedHere(config))
      throw Error(
          "{} must be told which language to write, and needs --pair FROM-TO; its tags are {}",
          subject.name, languages.list());
    if (!source.name.empty() && !target.name.empty())
      adder.add(source, target, frameFor(subject, config, isTagged));
  }
}

/// For a model whose config.json lists a prefix for each of its pairs.
void addPrefixedPairs(Task &task, const std::vector<std::string> &wanted,
                      const TaskSubject &subject, const json &config) {
  const std::map<std::string, std::string> prefixes = languagePairs(config);
  if (prefixes.empty())
    throw Error("{} lists no language pairs; leave out --pair", subject.name);

  PairAdder adder(task);
  const auto add = [&](const std::string &name) {
    if (!prefixes.contains(name))
      throw Error("{} has no pair '{}'; it has {}", subject.name, name,
                  llvm::join(llvm::make_first_range(prefixes), ", "));
    const auto [from, to] = splitPair(name);
    Frame frame = frameFor(subject, config, /*isTagged=*/false);
    frame.prefix = prefixes.at(name);
    adder.add(ModelLanguage{.name = from, .alias = from, .code = from},
              ModelLanguage{.name = to, .alias = to, .code = to}, frame);
  };
  for (const std::string &name : wanted) {
    if (name != allPairs) {
      add(name);
      continue;
    }
    if (const std::string trained = trainedPair(config); prefixes.contains(trained))
      add(trained);
    llvm::for_each(llvm::make_first_range(prefixes), add);
  }
}

/// The frame that a prompt comes to, once it has no field left but {text}.
Frame frameOfFilledPrompt(const std::string &prompt, const PromptEncoder &encoder,
                          const TaskSubject &subject, const json &config) {
  if (prompt == barePrompt)
    return frameFor(subject, config, /*isTagged=*/false);
  Frame frame = encoder.frameOf(prompt);
  if (promptsHaveStartToken(subject, config))
    frame.beforeSource.insert(frame.beforeSource.begin(),
                              static_cast<runtime::Token>(subject.info.startToken));
  if (const std::size_t length = encoder.lengthOf(frame);
      std::cmp_greater_equal(length, subject.info.maxLength))
    throw Error("the prompt has {} tokens without its text, but {} takes only {} in all", length,
                subject.name, subject.info.maxLength);
  return frame;
}

/// For a model that is told by a prompt what to do. Without pairs, it gets a single frame.
void addPromptedPairs(Task &task, const std::vector<std::string> &wanted,
                      const ChosenPrompt &chosen, const TaskSubject &subject, json &config,
                      const LoadOptions &options) {
  const Prompter &prompter = chosen.prompter;
  const auto frameOf = [&](const ModelLanguage &source, const ModelLanguage &target) {
    return frameOfFilledPrompt(prompter.promptFor(source, target), chosen.encoder, subject, config);
  };
  PairAdder adder(task);
  for (const std::string &name : wanted) {
    if (name == allPairs && trainedPair(config).empty()) {
      for (const auto &[source, target] : prompter.allPairs())
        adder.add(source, target, frameOf(source, target));
      continue;
    }
    const auto [from, to] = splitPair(name == allPairs ? trainedPair(config) : name);
    const ModelLanguage source = promptedLanguage(from), target = promptedLanguage(to);
    adder.add(source, target, frameOf(source, target));
    for (const ModelLanguage &language : {source, target})
      if (!prompter.lists(language) && !options.training)
        options.note(fmt::format("the makers of {} do not list '{}' among its languages",
                                 subject.name, language.alias));
  }
  if (wanted.empty())
    task.frames.push_back(frameOf({}, {}));
  const runtime::Pair first = task.defaultPair();
  config[promptKey] = prompter.generalPromptFor(first.source, first.target);
  // Such models are tuned and compared with greedy search, and each beam costs as much again.
  task.generation.beam_size = 1;
}

/// Whether a model that is built without a pair needs a task prefix on each line, which the user is
/// then told. Such a line cannot be split, as its second sentence would lack the prefix.
bool needsPrefixedLines(const TaskSubject &subject, const json &config,
                        const LoadOptions &options) {
  const std::map<std::string, std::string> prefixes = languagePairs(config);
  if (prefixes.empty() && subject.reads != Reads::PrefixedLines)
    return false;
  options.note(fmt::format(
      "without --pair, each line must begin with its own task prefix, and is not split into "
      "sentences; {} {}",
      subject.name,
      prefixes.empty() ? "lists no pairs"
                       : "has the pairs " + llvm::join(llvm::make_first_range(prefixes), ", ")));
  return true;
}

/// The tokens that `eos_token_id` lists after its first.
runtime::Sequence otherStopTokens(const TaskSubject &subject, const json &config) {
  const json end = config.value("eos_token_id", json(subject.info.endToken));
  runtime::Sequence tokens;
  for (const json &token : config.value(stopTokensKey, json::array())) {
    if (!token.is_number_integer() || token < 0 || token >= subject.info.targetVocabulary)
      throw Error("{}: eos_token_id lists {:.60}, where it needs a token id from 0 to {}",
                  subject.name, token.dump(), subject.info.targetVocabulary - 1);
    if (token != end && !llvm::is_contained(tokens, token.get<runtime::Token>()))
      tokens.push_back(token.get<runtime::Token>());
  }
  if (tokens.size() >= mostStopTokens)
    throw Error("{}: eos_token_id lists {} tokens, but heddle takes at most {}", subject.name,
                tokens.size() + 1, mostStopTokens);
  return tokens;
}

/// Makes `token` the end token, which training teaches and scoring rates. The former one still
/// stops a search.
void endWith(runtime::Token token, const TaskSubject &subject, json &config) {
  json stops = config.value(stopTokensKey, json::array());
  stops.push_back(subject.info.endToken);
  config[stopTokensKey] = stops;
  config["eos_token_id"] = token;
}

} // namespace

Task chooseTask(const TaskSubject &subject, json &config, const LoadOptions &options) {
  const bool hasSource = subject.info.sourceVocabulary != 0;
  const bool usesTags = subject.tokenizer && subject.tokenizer->knowsLanguages();
  const std::vector<std::string> wanted = wantedPairs(config, options);
  const std::optional<ChosenPrompt> prompt = choosePrompt(subject, wanted, config, options);
  if (options.training && !wanted.empty()) {
    config["heddle_pair"] = wanted.front();
    if (!prompt && !usesTags && languagePairs(config).empty())
      addLanguagePair(config, wanted.front());
  }

  Task task;
  // A pair makes any model a translator. Without one, a model that has no source continues text.
  task.translates = !wanted.empty() || (hasSource && subject.reads != Reads::Lines);
  bool readsLines = !task.translates;
  if (prompt)
    addPromptedPairs(task, wanted, *prompt, subject, config, options);
  else if (usesTags)
    addTaggedPairs(task, wanted, subject, config);
  else if (!wanted.empty())
    addPrefixedPairs(task, wanted, subject, config);
  else if (needsPrefixedLines(subject, config, options))
    readsLines = true;
  if (task.frames.empty())
    task.frames.push_back(frameFor(subject, config, /*isTagged=*/false));
  if (task.pairs.size() > 1 && wanted.front() == allPairs)
    options.note(fmt::format("the default of the {} pairs is {}; to choose another, put it first, "
                             "as in --pair {},all",
                             task.pairs.size(), task.defaultPair().name(),
                             task.pair(task.pairs[1]).name()));

  const bool learnsReplies = prompt && prompt->prompter.text() != barePrompt;
  const Sides sides{.pair = task.defaultPair().codes(),
                    .targetsSuffice = !hasSource && !learnsReplies};
  if (options.isRawText && options.isRawText(sides))
    config["heddle_raw_text"] = true;
  readsLines = readsLines || config.value("heddle_raw_text", json()) == true;
  task.input = readsLines ? HEDDLE_INPUT_LINES : HEDDLE_INPUT_SENTENCES;
  task.addedCharacters = llvm::join(addedCharacters(config), " ");
  if (!options.overrides.contains("eos_token_id")) {
    if (prompt && prompt->endOfTurn != runtime::noToken)
      endWith(prompt->endOfTurn, subject, config);
    task.stopTokens = otherStopTokens(subject, config);
  }
  return task;
}

} // namespace heddle
