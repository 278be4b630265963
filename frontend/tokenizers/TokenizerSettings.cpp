#include "frontend/tokenizers/TokenizerSettings.h"

#include "frontend/checkpoint/Config.h"
#include "frontend/tokenizers/Languages.h"
#include "frontend/tokenizers/SentencePieces.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle {
namespace {

using nlohmann::json;

json readOptional(ModelFolder &folder, const std::string &name) {
  const auto path = folder.find(name);
  return path ? readJsonObject(*path) : json::object();
}

/// A token is written as its text, or as an object with that as its `content`.
std::string contentOf(const json &token) {
  const json text = token.is_object() ? token.value("content", json()) : token;
  return text.is_string() ? text.get<std::string>() : "";
}

/// Adds the tokens that settings such as `eos_token` and `additional_special_tokens` name.
void addNamedControls(const json &settings, std::set<std::string> &controls) {
  for (const auto &setting : settings.items()) {
    if (setting.key().ends_with("_token"))
      controls.insert(contentOf(setting.value()));
    else if (setting.key().ends_with("_special_tokens"))
      for (const json &token : setting.value())
        controls.insert(contentOf(token));
  }
}

/// Whether transformers' classes make this a control token, whatever the files say: it is one of
/// T5's sentinels, or a language's tag.
bool isReservedName(const std::string &name) {
  static const llvm::Regex reserved("^(<extra_id_[0-9]+>|__[a-z]{2,3}__|>>.+<<)$");
  return reserved.match(name) || isLanguageWithScript(name);
}

/// Puts what one step of a `post_processor` adds around `frame`. Returns whether it is a kind of
/// step that adds tokens.
bool applyProcessor(const json &step, TokenFrame &frame, const std::string &file) {
  const json &type = step.at("type");
  if (type == "ByteLevel")
    return false;
  if (type == "Sequence") {
    bool adds = false;
    for (const json &inner : step.at("processors"))
      adds = applyProcessor(inner, frame, file) || adds;
    return adds;
  }

  TokenFrame own;
  if (type == "RobertaProcessing" || type == "BertProcessing") {
    own.opening.push_back(step.at("cls").at(1));
    own.closing.push_back(step.at("sep").at(1));
  } else if (type == "TemplateProcessing") {
    int texts = 0;
    for (const json &part : step.at("single")) {
      if (part.contains("Sequence")) {
        ++texts;
        continue;
      }
      const std::string name = part.at("SpecialToken").at("id");
      for (const json &id : step.at("special_tokens").at(name).at("ids"))
        (texts == 0 ? own.opening : own.closing).push_back(id);
    }
    if (texts != 1)
      throw Error("{}: the post_processor's template has the text {} times, but must have it once",
                  file, texts);
  } else {
    throw Error("{}: heddle does not support the post_processor {:.120}", file, step.dump());
  }
  frame.opening.insert(frame.opening.begin(), own.opening.begin(), own.opening.end());
  frame.closing.insert(frame.closing.end(), own.closing.begin(), own.closing.end());
  return true;
}

} // namespace

TokenizerSettings::TokenizerSettings(ModelFolder &folder)
    : tokenizerPath(folder.find("tokenizer.json")), folderName(folder.name()),
      config(readOptional(folder, "tokenizer_config.json")) {
  if (tokenizerPath)
    tokenizer = readJsonObject(*tokenizerPath);
  addNamedControls(config, controls);
  readAddedTokens(folder);
}

std::string TokenizerSettings::text(const std::string &key) const { return contentOf(value(key)); }

void TokenizerSettings::readAddedTokens(ModelFolder &folder) {
  if (const json entries = value("added_tokens_decoder"); entries.is_object()) {
    for (const auto &entry : entries.items())
      addToken(entry.value(), json::parse(entry.key(), nullptr, /*allow_exceptions=*/false),
               "tokenizer_config.json");
  } else {
    // Before transformers 4.34, these two files held what that key does.
    const json ids = readOptional(folder, "added_tokens.json");
    for (const auto &entry : ids.items())
      addToken(entry.key(), entry.value(), "added_tokens.json");
    const json named = readOptional(folder, "special_tokens_map.json");
    addNamedControls(named, controls);
    config.insert(named.begin(), named.end());
  }
  for (const json &entry : tokenizer.value("added_tokens", json::array()))
    addToken(entry, entry.is_object() ? entry.value("id", json()) : json(), "tokenizer.json");
}

std::set<std::string> TokenizerSettings::usualControls() const {
  std::set<std::string> usual{"<s>", "</s>", "<pad>", "<unk>", "<mask>", "<|endoftext|>"};
  // To Gemma, <s> is a tag of HTML.
  for (const json &entry : value("added_tokens_decoder"))
    if (entry.contains("special") && entry["special"] == false)
      usual.erase(contentOf(entry));
  return usual;
}

void TokenizerSettings::addToken(const json &entry, const json &id, const std::string &file) {
  const std::string content = contentOf(entry);
  if (!id.is_number_integer() || id < 0 || id > std::numeric_limits<runtime::Token>::max())
    throw Error("{}: the id of the added token '{}' in {} must be a whole number from 0",
                folderName, content, file);
  const auto flag = [&](const char *key, bool usual) {
    return entry.is_object() && entry.contains(key) ? entry[key] == true : usual;
  };
  if (flag("special", false) || isReservedName(content))
    controls.insert(content);
  added[content] = {.token = id,
                    .stripsLeft = flag("lstrip", false),
                    .stripsRight = flag("rstrip", false),
                    .singleWord = flag("single_word", false),
                    .normalised = flag("normalized", true)};
}

void TokenizerSettings::applyTo(TokenList &list) const {
  list.controls.insert(controls.begin(), controls.end());
  // A tokenizer.json with a pipeline of its own names all of its special tokens.
  if (!tokenizerPath || list.pipeline == runtime::BpePipeline::gpt2())
    list.controls.merge(usualControls());
  list.added = added;
  list.added.erase("");
}

std::optional<TokenFrame> TokenizerSettings::statedFrame() const {
  const json processor = tokenizer.value("post_processor", json());
  if (!tokenizerPath || processor.is_null())
    return std::nullopt;
  try {
    TokenFrame frame;
    return applyProcessor(processor, frame, tokenizerPath->string()) ? std::optional(frame)
                                                                     : std::nullopt;
  } catch (const json::exception &error) {
    throw Error("{} has a malformed post_processor: {}", tokenizerPath->string(),
                llvm::StringRef(error.what()).split("] ").second.str());
  }
}

TokenFrame TokenizerSettings::promptFrame(const TokenList &list) const {
  if (tokenizerPath)
    return statedFrame().value_or(TokenFrame());
  const auto tokensFor = [&](const std::string &role, const char *usualPiece) {
    if (value("add_" + role) != true)
      return runtime::Sequence();
    std::string name = text(role);
    if (name.empty())
      name = list.scheme == TokenList::Scheme::MergedBytes ? "<|endoftext|>" : usualPiece;
    if (const auto found = added.find(name); found != added.end())
      return runtime::Sequence{found->second.token};
    const std::vector<std::string> pieces = piecesOf(list.sentencePiece);
    if (const auto piece = llvm::find(pieces, name); list.ids.empty() && piece != pieces.end())
      return runtime::Sequence{static_cast<runtime::Token>(piece - pieces.begin())};
    return runtime::Sequence{list.require(name)};
  };
  return {.opening = tokensFor("bos_token", "<s>"), .closing = tokensFor("eos_token", "</s>")};
}

} // namespace heddle
