#include "frontend/prompts/Prompter.h"

#include "frontend/prompts/ChatFrames.h"
#include "frontend/prompts/LanguageNames.h"
#include "frontend/prompts/Prompt.h"
#include "runtime/support/Language.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle {
namespace {

using Placement = Instruction::Placement;
using runtime::ModelLanguage;

bool hasCode(llvm::StringRef codes, llvm::StringRef code) {
  return llvm::is_contained(llvm::split(codes, ' '), code);
}

/// The entries such as "pt-BR": "Portuguese" in a template's table of languages.
std::map<std::string, std::string> languagesInTemplate(llvm::StringRef source) {
  static const llvm::Regex entry(R"re(^ *"([a-z]{2,3}(-[A-Za-z0-9]+)*)": *"([^"]+)"$)re");
  std::map<std::string, std::string> names;
  llvm::SmallVector<llvm::StringRef> parts, match;
  llvm::SplitString(source, parts, "{},\n");
  for (const llvm::StringRef part : parts)
    if (entry.match(part, &match))
      names[match[1].lower()] = match[3];
  return names;
}

/// If `outline` has the words of `instruction` for its message, "{text}" takes their place.
bool extractInstruction(std::string &outline, const Instruction &instruction) {
  std::map<std::string, std::string> unknown;
  for (const char *field : {"source", "source_code", "target", "target_code"})
    unknown[field] = unknownText;
  const std::string words = fillFields(instruction.text, unknown);
  const std::size_t place = outline.find(words);
  if (place != std::string::npos)
    outline.replace(place, words.size(), barePrompt);
  return place != std::string::npos;
}

Error unfitTemplate(const ModelFolder &folder, const ChatTemplate &chat) {
  std::vector<std::string_view> known;
  for (const ChatFrame &frame : chatFrames())
    if (!llvm::is_contained(known, frame.name))
      known.push_back(frame.name);
  return Error("the chat template in the {} of {} fits none of the frames that heddle knows ({}); "
               "give the model's whole input with --prompt, with {{text}} where a sentence goes",
               chat.file, folder.name(), llvm::join(known, ", "));
}

} // namespace

ModelLanguage promptedLanguage(std::string_view name) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(name, parts, "-_");
  if (parts.empty())
    throw Error("--pair: '{}' is not the code of a language, such as de", name);
  const std::string_view known = runtime::Language::ofTag(parts.front()).code;
  const std::string code = known.empty() ? parts.front().lower() : std::string(known);
  // A script is written as in zh-Hant, and a region as in pt-BR. The name of a language has no
  // dash, which would end it in the name of a pair.
  ModelLanguage language{.name = code, .alias = code, .code = code};
  for (const llvm::StringRef part : llvm::drop_begin(parts)) {
    const std::string subtag =
        part.size() == 4 ? part.take_front().upper() + part.drop_front().lower() : part.upper();
    language.name += "_" + subtag;
    language.alias += "-" + subtag;
  }
  return language;
}

std::optional<Prompter> Prompter::choose(ModelFolder &folder, const std::vector<std::string> &names,
                                         const std::string &opening) {
  Prompter prompter("");
  for (const std::string &name : llvm::reverse(names))
    if (const Instruction *published = findInstruction(name))
      prompter.instruction = published;
  const Placement placement = prompter.instruction->placement;
  if (placement == Placement::Alone || placement == Placement::AfterStartToken) {
    prompter.prompt = placement == Placement::Alone ? "" : opening;
    prompter.prompt += prompter.instruction->text;
    return prompter;
  }

  const std::optional<ChatTemplate> chat = ChatTemplate::read(folder);
  if (!chat)
    return std::nullopt;
  TemplateOutline outline = skim(*chat);
  if (extractInstruction(outline.text, translateGemmaInstruction)) {
    prompter.instruction = &translateGemmaInstruction;
    prompter.templateNames = languagesInTemplate(chat->source);
  }
  if (!fitsAFrame(outline.text, chat->tokens.at("bos_token")))
    throw unfitTemplate(folder, *chat);
  if (placement == Placement::InChatWithoutThought && outline.text.ends_with(emptyThought))
    outline.text.resize(outline.text.size() - emptyThought.size());

  const auto inFrame = [&](llvm::StringRef message) {
    return fillFields(outline.text,
                      {{"text", (outline.trimsMessage ? message.trim() : message).str()}});
  };
  prompter.prompt = inFrame(prompter.instruction->text);
  if (!prompter.instruction->chineseText.empty())
    prompter.chinesePrompt = inFrame(prompter.instruction->chineseText);
  return prompter;
}

std::string Prompter::nameOf(const ModelLanguage &language, bool inChinese) const {
  if (instruction->placement == Placement::InTemplate) {
    const auto found = templateNames.find(llvm::StringRef(language.alias).lower());
    if (found == templateNames.end())
      throw Error("--pair: the chat template of {} has no language '{}'", instruction->models,
                  language.alias);
    return found->second;
  }
  const LanguageName *name = findLanguageName(language.alias);
  if (name == nullptr)
    throw Error("--pair: heddle has no name for the language '{}'; use a code such as de or "
                "zh-Hant, or write the names of the languages into a --prompt",
                language.alias);
  if (inChinese && !name->chinese.empty())
    return std::string(name->chinese);
  for (llvm::StringRef own : llvm::split(instruction->ownNames, ';'))
    if (own.consume_front(language.alias + "="))
      return own.str();
  return std::string(name->english);
}

std::string Prompter::promptFor(const ModelLanguage &source, const ModelLanguage &target) const {
  const bool inChinese = !chinesePrompt.empty() && (source.code == "zh" || target.code == "zh");
  const std::string &chosen = inChinese ? chinesePrompt : prompt;
  std::map<std::string, std::string> values{{"source_code", source.alias},
                                            {"target_code", target.alias}};
  if (hasField(chosen, "source"))
    values["source"] = nameOf(source, inChinese);
  if (hasField(chosen, "target"))
    values["target"] = nameOf(target, inChinese);
  return fillFields(chosen, values);
}

std::string Prompter::generalPromptFor(const ModelLanguage &source,
                                       const ModelLanguage &target) const {
  std::string own = promptFor(source, target);
  const bool isGeneral =
      !hasField(prompt, "target_code") && Prompter(prompt).promptFor(source, target) == own;
  return isGeneral ? prompt : own;
}

std::vector<std::array<ModelLanguage, 2>> Prompter::allPairs() const {
  std::vector<ModelLanguage> languages;
  llvm::StringRef pivots = instruction->pivots;
  if (instruction->languages.empty()) {
    pivots = "en";
    languages.push_back(promptedLanguage(pivots));
    for (const LanguageName &name : languageNames())
      if (name.code != "en" && (instruction->placement != Placement::InTemplate ||
                                templateNames.contains(llvm::StringRef(name.code).lower())))
        languages.push_back(promptedLanguage(name.code));
  } else {
    for (const llvm::StringRef code : llvm::split(instruction->languages, ' '))
      languages.push_back(promptedLanguage(code));
  }

  std::vector<std::array<ModelLanguage, 2>> pairs;
  for (const ModelLanguage &source : languages)
    for (const ModelLanguage &target : languages)
      if (source != target &&
          (pivots.empty() || hasCode(pivots, source.alias) || hasCode(pivots, target.alias)))
        pairs.push_back({source, target});
  return pairs;
}

bool Prompter::lists(const ModelLanguage &language) const {
  return instruction->languages.empty() || hasCode(instruction->languages, language.code);
}

} // namespace heddle
