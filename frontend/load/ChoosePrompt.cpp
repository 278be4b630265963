#include "frontend/load/ChoosePrompt.h"

#include "frontend/load/TrainedFolder.h"
#include "frontend/prompts/ChatFrames.h"

#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;

/// The names that may say which published model this is, the most telling first.
std::vector<std::string> namesOfModel(const TaskSubject &subject, const json &config) {
  std::error_code ignored;
  std::filesystem::path path = (absolute(std::filesystem::path(subject.name), ignored) / "")
                                   .lexically_normal()
                                   .parent_path();
  // The Hub's cache keeps a model in NAME/snapshots/COMMIT.
  if (path.parent_path().filename() == "snapshots")
    path = path.parent_path().parent_path();
  std::vector names{path.filename().string()};
  if (const json saved = config.value("_name_or_path", json()); saved.is_string())
    names.push_back(saved);
  return names;
}

/// A prompt that names no target language cannot ask for another than the one that was learnt.
void checkSuitsPairs(const std::string &recorded, const std::vector<std::string> &pairs,
                     const TaskSubject &subject, const json &config) {
  const std::string trained = trainedPair(config);
  if (trained.empty() || hasField(recorded, "target"))
    return;
  for (const std::string &pair : pairs)
    if (pair != trained && pair != "all")
      throw Error("{} has no pair '{}', as it was trained with a prompt for {} alone; --prompt "
                  "gives another",
                  subject.name, pair, trained);
}

/// Tells the user of two slips that would only show as poor output.
void noteSlips(const std::string &prompt, const PromptEncoder &encoder,
               const LoadOptions &options) {
  const llvm::StringRef text = prompt;
  if (text.contains("\\n") && !text.contains('\n'))
    options.note("--prompt has \\n as two characters; for a line break, write $'...\\n...' in the "
                 "shell");
  const std::string opening = llvm::StringRef(encoder.opening()).rtrim().str();
  if (prompt != barePrompt && !text.starts_with(opening))
    options.note(fmt::format("--prompt is the model's whole input, and lacks the {} that its "
                             "tokenizer begins a text with",
                             opening));
}

/// Some tokenizers have the markup of a chat frame as ordinary added tokens, which a user's text
/// could then become. Returns whether there were any.
bool reserveMarkup(const ChatFrame &frame, TokenList &list) {
  const std::string markup = std::string(frame.turn).append(frame.endOfTurn).append(emptyThought);
  bool hasChanged = false;
  for (const std::string &name : llvm::make_first_range(list.added))
    if (name.size() > 2 && (name.front() == '<' || name.front() == '[') &&
        markup.find(name) != std::string::npos)
      hasChanged |= list.controls.insert(name).second;
  return hasChanged;
}

} // namespace

std::optional<ChosenPrompt> choosePrompt(const TaskSubject &subject,
                                         const std::vector<std::string> &pairs, const json &config,
                                         const LoadOptions &options) {
  if (subject.info.sourceVocabulary != 0) {
    if (options.prompt)
      throw Error("--prompt is for a language model, but {} has an encoder, which reads each "
                  "sentence as it is",
                  subject.name);
    return std::nullopt;
  }
  const std::optional<std::string> written =
      options.prompt ? options.prompt : recordedPrompt(config);
  const bool hasOwnPairs =
      !languagePairs(config).empty() || (subject.tokenizer && subject.tokenizer->knowsLanguages());
  // GPT-2 and definitions are no chat models, whatever template has come with their tokenizer.
  const json type = config.value("model_type", json(ownModelType));
  const bool learnsBarePairs = options.training && (type == "gpt2" || type == ownModelType);
  if (!written && (pairs.empty() || hasOwnPairs || learnsBarePairs))
    return std::nullopt;

  const std::string origin =
      options.prompt ? "--prompt" : fmt::format("the prompt of {}", subject.name);
  if (written) {
    checkPrompt(*written, origin);
    if (pairs.empty() && (hasField(*written, "source") || hasField(*written, "target")))
      throw Error("{} has {{source}} or {{target}}, and so needs --pair FROM-TO", origin);
    const bool learnsVocabulary = options.vocabulary && subject.folder == nullptr;
    if (subject.tokenizer == nullptr && !learnsVocabulary && written != barePrompt)
      throw Error("{} needs a tokenizer, but {} reads token ids", origin, subject.name);
    if (!options.prompt)
      checkSuitsPairs(*written, pairs, subject, config);
  }

  PromptEncoder encoder(subject.tokenizer, subject.info.targetVocabulary);
  std::optional<Prompter> prompter(written);
  if (!written && subject.tokenizer != nullptr)
    prompter = Prompter::choose(*subject.folder, namesOfModel(subject, config), encoder.opening());
  if (!prompter && options.training)
    return std::nullopt;
  if (!prompter)
    throw Error("{} has no chat template and lists no language pairs, so --pair needs a --prompt, "
                "such as $'{{source}}: {{text}}\\n{{target}}:'",
                subject.name);
  if (options.prompt)
    noteSlips(*options.prompt, encoder, options);

  runtime::Token endOfTurn = runtime::noToken;
  if (const ChatFrame *frame = frameOfPrompt(prompter->text()); frame && subject.tokenizer) {
    if (reserveMarkup(*frame, subject.tokenizer->sides.back()))
      encoder = PromptEncoder(subject.tokenizer, subject.info.targetVocabulary);
    endOfTurn = encoder.controlToken(frame->endOfTurn);
    if (endOfTurn == runtime::noToken && !written)
      throw Error("the chat template of {} is in the frame of {}, but the model has no token {}; "
                  "give its whole input with --prompt",
                  subject.name, frame->name, frame->endOfTurn);
  }
  return ChosenPrompt{*std::move(prompter), std::move(encoder), endOfTurn};
}

} // namespace heddle
