#include "frontend/tokenizers/FolderTokenizer.h"

#include "frontend/checkpoint/Config.h"
#include "frontend/tokenizers/PipelineJson.h"
#include "frontend/tokenizers/SentencePieces.h"
#include "frontend/tokenizers/TokenizerJson.h"
#include "frontend/tokenizers/TokenizerSettings.h"
#include "runtime/support/MappedFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Scheme = TokenList::Scheme;

/// A file of ids by name, which does not say which of them are control tokens.
TokenList readIds(const fs::path &path, Scheme scheme, const TokenizerSettings &settings) {
  TokenList list{.file = path.string(), .scheme = scheme};
  list.add(readJsonObject(path));
  settings.applyTo(list);
  if (const std::string unknown = settings.text("unk_token"); !unknown.empty())
    list.unknown = unknown;
  return list;
}

/// A SentencePiece model that numbers its own pieces, as T5's does.
FolderTokenizer readNumberedPieces(const fs::path &path, const TokenizerSettings &settings) {
  TokenList list{.file = path.string(), .sentencePiece = readSentencePiece(path)};
  settings.applyTo(list);
  list.sentencePiece = withControlPieces(list.sentencePiece, settings.statedControls());
  return {.sides = {std::move(list)}};
}

TokenList readSpelledPieces(ModelFolder &folder, const std::string &model, const std::string &ids,
                            const TokenizerSettings &settings) {
  TokenList list = readIds(folder.require(ids), Scheme::SpelledPieces, settings);
  const fs::path path = folder.require(model);
  list.sentencePiece = readSentencePiece(path);
  // A vocabulary lacks the pieces that its corpus never needed, but those are few.
  const std::vector<std::string> pieces = piecesOf(list.sentencePiece);
  const size_t known =
      llvm::count_if(pieces, [&](auto &piece) { return list.ids.contains(piece); });
  if (known < pieces.size() / 2)
    throw Error("{} does not fit {}, which has only {} of its {} pieces", path.string(), list.file,
                known, pieces.size());
  return list;
}

/// Marian's: a SentencePiece model for each side, and ids for both or for each.
FolderTokenizer readTwoSided(ModelFolder &folder, const TokenizerSettings &settings) {
  const bool separate = settings.value("separate_vocabs") == true;
  FolderTokenizer tokenizer{
      .sides = {readSpelledPieces(folder, "source.spm", "vocab.json", settings),
                readSpelledPieces(folder, "target.spm",
                                  separate ? "target_vocab.json" : "vocab.json", settings)},
      .languages = {.placement = Languages::TargetOpensSource}};
  for (const auto &[name, id] : tokenizer.sides.front().ids) {
    llvm::StringRef language = name;
    if (!language.consume_front(">>") || !language.consume_back("<<") || language.empty())
      continue;
    tokenizer.languages.tags[language.str()] = id;
    for (TokenList &side : tokenizer.sides)
      side.controls.insert(name);
  }
  // An added token is numbered for the source, and a separate target may use that id for another.
  TokenList &target = tokenizer.sides.back();
  if (separate)
    std::erase_if(target.added, [&](const auto &entry) {
      return !target.ids.contains(entry.first) && entry.second.token < std::ssize(target.ids);
    });
  return tokenizer;
}

/// M2M100's: its tags follow the vocabulary, in an order that none of its files need give.
FolderTokenizer readTaggedPieces(ModelFolder &folder, const TokenizerSettings &settings) {
  const llvm::StringRef codes =
      settings.text("language_codes") == "wmt21"
          ? "en ha is ja cs ru zh de"
          : "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd "
            "gl gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg "
            "mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv "
            "sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu";
  FolderTokenizer tokenizer{
      .sides = {readSpelledPieces(folder, "sentencepiece.bpe.model", "vocab.json", settings)},
      .languages = {.placement = Languages::OpenEachSide}};
  auto next = static_cast<runtime::Token>(readJsonObject(folder.require("vocab.json")).size());
  for (const llvm::StringRef code : llvm::split(codes, ' '))
    tokenizer.languages.tags[code.str()] = next++;
  return tokenizer;
}

TokenList readMergedBytes(ModelFolder &folder, const TokenizerSettings &settings) {
  TokenList list = readIds(folder.require("vocab.json"), Scheme::MergedBytes, settings);
  if (settings.text("tokenizer_class").starts_with("Qwen2Tokenizer"))
    list.pipeline = qwen2Pipeline();
  const fs::path path = folder.require("merges.txt");
  const MappedFile file(path);
  llvm::StringRef text = file.bytes();
  if (!llvm::json::isUTF8(text))
    throw Error("{} is not in UTF-8", path.string());
  text.consume_front("\xef\xbb\xbf");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(text, lines, "\r\n");
  for (const llvm::StringRef line : lines)
    if (!line.trim().empty() && !line.starts_with("#version"))
      list.addMerge(line.trim().str(), path.string());
  // Each token is a byte, a control token or a merge's result, but for a few spare ones.
  if (256 + list.controls.size() + list.merges.size() < list.ids.size() * 9 / 10)
    throw Error("{} is cut short, or is another model's: it has {} merges for the {} tokens of {}",
                path.string(), list.merges.size(), list.ids.size(), list.file);
  return list;
}

/// Finds what goes around a text among the control tokens of `list`.
FolderTokenizer withControls(TokenList list, const TokenizerSettings &settings) {
  FolderTokenizer tokenizer{.sides = {}};
  if (auto opener = list.find("<s>"); opener && list.scheme == Scheme::MergedBytes)
    tokenizer.opening = {*opener};
  tokenizer.languages.placement = settings.value("legacy_behaviour") == true
                                      ? Languages::CloseSourceOpenTarget
                                      : Languages::OpenEachSide;
  for (const std::string &name : list.controls)
    if (auto tag = list.find(name); tag && isLanguageWithScript(name))
      tokenizer.languages.tags[name] = *tag;
  // A post_processor that has tags has those of the pair that it was last used for.
  if (auto frame = settings.statedFrame(); frame && tokenizer.languages.tags.empty()) {
    tokenizer.opening = frame->opening;
    tokenizer.statedClosing = frame->closing;
  }
  tokenizer.sides.push_back(std::move(list));
  return tokenizer;
}

std::optional<FolderTokenizer> readWithSettings(ModelFolder &folder,
                                                const TokenizerSettings &settings) {
  if (auto path = folder.find("spiece.model"))
    return readNumberedPieces(*path, settings);
  // Only tokenizer.json says how a language model treats the spaces around its added tokens.
  const bool hasMerges = settings.tokenizer.contains(json::json_pointer("/model/merges"));
  if (!hasMerges && folder.has("tokenizer.model"))
    return readNumberedPieces(folder.require("tokenizer.model"), settings);
  if (folder.has("source.spm") || folder.has("target.spm"))
    return readTwoSided(folder, settings);
  if (settings.tokenizerPath) {
    TokenList list = readTokenizerJson(*settings.tokenizerPath, settings.tokenizer);
    settings.applyTo(list);
    return withControls(std::move(list), settings);
  }
  if (folder.has("merges.txt"))
    return withControls(readMergedBytes(folder, settings), settings);
  if (folder.has("sentencepiece.bpe.model") && folder.has("vocab.json"))
    return readTaggedPieces(folder, settings);
  if (folder.has("sentencepiece.bpe.model"))
    throw folder.lacks("tokenizer.json or vocab.json to number sentencepiece.bpe.model's pieces");
  if (folder.has("vocab.json"))
    throw folder.lacks("source.spm, sentencepiece.bpe.model or merges.txt to go with vocab.json");
  return std::nullopt;
}

} // namespace

std::optional<FolderTokenizer> FolderTokenizer::read(ModelFolder &folder) {
  const TokenizerSettings settings(folder);
  std::optional<FolderTokenizer> tokenizer = readWithSettings(folder, settings);
  if (!tokenizer)
    return std::nullopt;
  const TokenList &source = tokenizer->sides.front();
  const runtime::TextStep addsSpace{.kind = runtime::TextStep::Kind::PrependIfAbsent, .text = U" "};
  if (source.scheme == Scheme::MergedBytes && settings.value("add_prefix_space") == true &&
      !llvm::is_contained(source.pipeline.preTokenizer, addsSpace))
    throw Error("{}: heddle supports add_prefix_space in tokenizer_config.json only if the "
                "pre_tokenizer of tokenizer.json has it too",
                folder.name());
  tokenizer->promptFrame = settings.promptFrame(source);
  Languages &languages = tokenizer->languages;
  const bool isTwoSided = tokenizer->sides.size() == 2;
  languages.source = settings.text(isTwoSided ? "source_lang" : "src_lang");
  languages.target = settings.text(isTwoSided ? "target_lang" : "tgt_lang");
  return tokenizer;
}

Error FolderTokenizer::absent(const ModelFolder &folder) {
  return folder.lacks("spiece.model, tokenizer.json or vocab.json");
}

runtime::Frame FolderTokenizer::frame(bool hasSource, runtime::Token endToken,
                                      bool isTagged) const {
  runtime::Frame frame{.beforeSource = opening,
                       .afterSource = statedClosing.value_or(runtime::Sequence{endToken}),
                       .beforeTarget = opening};
  if (isTagged && languages.placement == Languages::TargetOpensSource) {
    frame.beforeSource = {HEDDLE_TARGET_TAG};
  } else if (isTagged) {
    if (languages.placement == Languages::OpenEachSide)
      frame.beforeSource = {HEDDLE_SOURCE_TAG};
    else
      frame.afterSource.push_back(HEDDLE_SOURCE_TAG);
    frame.beforeTarget = {HEDDLE_TARGET_TAG};
    frame.firstToken = HEDDLE_TARGET_TAG;
  }
  if (hasSource)
    return frame;
  return {.beforeSource = promptFrame.opening,
          .afterSource = promptFrame.closing,
          .firstToken = frame.firstToken};
}

void FolderTokenizer::checkControls(const json &config) const {
  const TokenList &target = sides.back();
  const json end = config.value("eos_token_id", json());
  if (end.is_number_integer())
    if (auto text = target.textOf(end))
      throw Error("{} does not fit the weights: the model's eos_token_id is {}, but that is '{}', "
                  "not a control token",
                  target.file, end.dump(), *text);
  const json padding = config.value("pad_token_id", json());
  const auto pads = [&](const TokenList &side) { return padding == side.find("<pad>").value(); };
  const auto hasPadding = [](const TokenList &side) {
    return side.ids.contains("<pad>") && side.controls.contains("<pad>");
  };
  // Language models often pad with their end token.
  if (padding.is_number_integer() && padding != end && llvm::all_of(sides, hasPadding) &&
      llvm::none_of(sides, pads))
    throw Error("{} does not fit the weights: the model's pad_token_id is {}, but <pad> is {}",
                target.file, padding.dump(), target.require("<pad>"));
}

std::string FolderTokenizer::pack(int64_t sourceRows, int64_t targetRows, runtime::Token endToken,
                                  const runtime::Task &task) const {
  const TokenList &source = sides.front();
  const bool hasSource = sourceRows != 0;
  if (sides.size() == 1 || !hasSource)
    sourceRows = targetRows = hasSource ? std::min(sourceRows, targetRows) : targetRows;

  const runtime::Pair pair = task.defaultPair();
  const runtime::Frame own = frame(hasSource, endToken, pair.target.tag != runtime::noToken)
                                 .withTags(pair.source.tag, pair.target.tag);
  const bool hasEndToken =
      hasSource && !own.afterSource.empty() && own.afterSource.front() == endToken;
  const bool addsEndToken = hasEndToken || !hasSource;
  const auto closing = std::span(own.afterSource).subspan(hasEndToken ? 1 : 0);

  if (source.scheme == Scheme::NumberedPieces) {
    const std::vector<std::string> pieces = piecesOf(source.sentencePiece);
    if (std::ssize(pieces) > sourceRows)
      throw Error("{} has {} pieces, but the model's vocabulary has only {}", source.file,
                  pieces.size(), sourceRows);
    if (own.beforeSource.empty() && closing.empty() && addsEndToken &&
        source.readableAdditions(sourceRows).empty())
      return source.sentencePiece;
  }

  const std::string first = source.pack(sourceRows);
  const std::string second = sides.size() == 1 ? "" : sides.back().pack(targetRows);
  runtime::Sequence controls = own.beforeSource;
  llvm::append_range(controls, closing);
  llvm::append_range(controls, own.beforeTarget);
  for (const runtime::ModelLanguage &language : task.languages)
    if (language.tag != runtime::noToken)
      controls.push_back(language.tag);
  for (const runtime::Token tag : controls)
    if (tag < 0 || tag >= sourceRows)
      throw Error("{} does not fit the weights: it would tag sentences with the token {}, but the "
                  "model's vocabulary has only {}",
                  source.file, tag, sourceRows);
  const runtime::TokenizerTables tables{.source = first,
                                        .target = second,
                                        .sourceOpening = own.beforeSource,
                                        .sourceClosing = closing,
                                        .targetOpening = own.beforeTarget,
                                        .addsEndToken = addsEndToken};
  return tables.pack();
}

std::map<std::string, std::string> tokenizerFiles(ModelFolder &folder) {
  std::map<std::string, std::string> files;
  for (const char *name :
       {"added_tokens.json", "chat_template.jinja", "chat_template.json", "merges.txt",
        "sentencepiece.bpe.model", "source.spm", "special_tokens_map.json", "spiece.model",
        "target.spm", "target_vocab.json", "tokenizer.json", "tokenizer.model",
        "tokenizer_config.json", "vocab.json"})
    if (auto path = folder.find(name))
      files[name] = MappedFile(*path).bytes();
  return files;
}

} // namespace heddle
