#include "frontend/tuning/AddCharacters.h"

#include "dialect/ir/ModelInfo.h"
#include "frontend/checkpoint/Config.h"
#include "frontend/load/LoadModel.h"
#include "frontend/load/Parameters.h"
#include "frontend/load/TrainedFolder.h"
#include "frontend/tuning/AddTokens.h"
#include "runtime/support/AtomicFile.h"
#include "runtime/support/Random.h"
#include "runtime/support/Safetensors.h"
#include "runtime/support/Scratch.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/TokenizerTables.h"
#include "runtime/training/data/Checksum.h"
#include "runtime/training/store/Origin.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>
#include <sentencepiece_processor.h>

#include <list>
#include <numeric>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using runtime::Token;

/// The vocabularies of a model's two sides.
struct Codecs {
  explicit Codecs(const LoadedModel &model)
      : tables(runtime::TokenizerTables::unpack(model.tokenizer)),
        source(runtime::Codec::create(tables.source)),
        target(runtime::Codec::create(tables.targetLexicon())) {}

  [[nodiscard]] bool lack(const std::string &character) const {
    return llvm::is_contained(source->encode(character), source->unknownToken()) ||
           llvm::is_contained(target->encode(character), target->unknownToken());
  }

  runtime::TokenizerTables tables;
  std::unique_ptr<runtime::Codec> source, target;
};

/// The token of the same letter in the other case, if there is one.
std::optional<Token> otherCaseOf(const std::string &character, const runtime::Codec &codec) {
  const char32_t own = runtime::decodeUtf8(character).front();
  const char32_t other = runtime::isUpper(own) ? runtime::toLower(own) : runtime::toUpper(own);
  const runtime::Sequence tokens = codec.encode(runtime::encodeUtf8({&other, 1}));
  if (other == own || tokens.empty() || tokens.back() == codec.unknownToken())
    return std::nullopt;
  return tokens.back();
}

using RowValues = std::vector<double>;

/// The mean of some rows of a table.
RowValues meanOf(const std::vector<float> &table, int64_t width, const runtime::Sequence &tokens) {
  RowValues mean(width);
  for (const Token token : tokens)
    for (int64_t c = 0; c < width; ++c)
      mean[c] += table[(token * width) + c] / static_cast<double>(tokens.size());
  return mean;
}

/// The tokens whose text begins with that of `first`, which is always among them.
runtime::Sequence tokensBeginningWith(Token first, const runtime::Sequence &all,
                                      const runtime::Codec &codec) {
  const std::string beginning = codec.decode({&first, 1});
  runtime::Sequence found;
  llvm::copy_if(all, std::back_inserter(found), [&](const Token &token) {
    return codec.decode({&token, 1}).starts_with(beginning);
  });
  return found;
}

/// Appends a row for each character. A model has learnt to write the unknown token where one
/// belongs, so a row starts as most of that token's.
///
/// Where the unknown token stands for Ö, the model also favours the tokens that begin with ö over
/// those that begin with ä. So if the vocabulary has a letter in the other case (its relative), the
/// new row also gets the mean row of the tokens that begin with that relative, less the average of
/// such means. A share of the relatives' own mean row lifts all these rows above the unknown token.
/// A character without a relative gets a blend of random rows, to tell it from the others.
void addRows(std::vector<float> &table, int64_t width, const std::vector<std::string> &characters,
             const runtime::Codec &codec) {
  constexpr double ofUnknown = 0.95, ofRelative = 0.3;
  runtime::Sequence all(std::ssize(table) / width), relatives;
  std::iota(all.begin(), all.end(), 0);
  std::map<std::string, RowValues> beginnings;
  for (const std::string &character : characters) {
    if (const std::optional<Token> relative = otherCaseOf(character, codec)) {
      relatives.push_back(*relative);
      beginnings[character] = meanOf(table, width, tokensBeginningWith(*relative, all, codec));
    }
  }
  const RowValues mean = meanOf(table, width, all), meanRelative = meanOf(table, width, relatives);
  RowValues meanBeginning(width);
  for (const RowValues &beginning : llvm::make_second_range(beginnings))
    for (int64_t c = 0; c < width; ++c)
      meanBeginning[c] += beginning[c] / static_cast<double>(beginnings.size());

  for (const std::string &character : characters) {
    const auto beginning = beginnings.find(character);
    for (int64_t c = 0; c < width; ++c) {
      const auto offsetOf = [&](int64_t token) { return table[(token * width) + c] - mean[c]; };
      const int64_t random = runtime::hashOf(checksumOf(character), c) % all.size();
      const double own = beginning == beginnings.end()
                             ? ofRelative * offsetOf(random)
                             : (ofRelative * (meanRelative[c] - mean[c])) + beginning->second[c] -
                                   meanBeginning[c];
      table.push_back(
          static_cast<float>(mean[c] + (ofUnknown * offsetOf(codec.unknownToken())) + own));
    }
  }
}

bool hasRowsByToken(llvm::StringRef name) {
  return name.ends_with("shared.weight") || name.ends_with("embed_tokens.weight") ||
         name == "lm_head.weight";
}

/// Returns the parameters that it has made larger.
std::vector<Origin::Grown> writeWeights(const fs::path &file, const LoadedModel &model,
                                        const std::vector<std::string> &characters) {
  const Codecs codecs(model);
  std::vector<Origin::Grown> grown;
  std::list<std::vector<float>> values;
  StoredTensors tensors;
  for (ParameterOp op : parametersOf(*model.module)) {
    const std::string name = op.getName().str();
    std::vector<int64_t> shape = shapeOf(op);
    values.push_back(model.weights(name));
    if (const bool isBias = name == "final_logits_bias"; isBias || hasRowsByToken(name)) {
      int64_t &tokens = isBias ? shape.back() : shape.front();
      grown.push_back({name, tokens, std::ssize(values.back()) / tokens});
      addRows(values.back(), grown.back().width, characters,
              op.getName().contains("encoder") ? *codecs.source : *codecs.target);
      tokens += std::ssize(characters);
    }
    tensors[name] = {"F32", shape, asBytes(values.back())};
  }
  writeSafetensors(file, tensors, {});
  return grown;
}

} // namespace

Characters charactersToAdd(const LoadedModel &model, const Characters &corpus) {
  const Codecs codecs(model);
  sentencepiece::SentencePieceProcessor normaliser;
  if (codecs.target->unknownToken() == runtime::noToken ||
      !normaliser
           .LoadFromSerializedProto(runtime::Lexicon::unpack(codecs.tables.source).sentencePiece)
           .ok())
    return {};
  Characters lacking;
  int64_t total = 0;
  for (const auto &[text, count] : corpus) {
    total += count;
    for (const char32_t c : runtime::decodeUtf8(normaliser.Normalize(text)))
      if (const std::string character = runtime::encodeUtf8({&c, 1});
          c > U' ' && c != U'\ufffd' && codecs.lack(character))
        lacking[character] += count;
  }
  const int64_t frequent = std::max<int64_t>(2, total / 10'000'000);
  std::erase_if(lacking, [&](const auto &entry) { return entry.second < frequent; });

  // If only Ö were added, the model would write it where it used to write the unknown token for Ä.
  const std::string letters = model.task.defaultPair().target.missingLetters;
  for (const llvm::StringRef letter : llvm::split(letters, ' '))
    if (!letter.empty() && !lacking.empty())
      lacking.try_emplace(letter.str(),
                          corpus.contains(letter.str()) ? corpus.at(letter.str()) : 0);
  return lacking;
}

Characters charactersAddedIn(const fs::path &folder, const LoadedModel &model) {
  const Codecs codecs(model);
  Characters added;
  if (std::error_code absent; exists(folder / "config.json", absent))
    for (const std::string &character : addedCharacters(readJsonObject(folder / "config.json")))
      if (codecs.lack(character))
        added[character] = 0;
  return added;
}

bool canAddCharacters(const LoadedModel &model) {
  return model.origin.learningRate > 0 && canAddTokens(model.folder);
}

LoadedModel withCharacters(const LoadedModel &model, const Characters &characters) {
  const auto names = llvm::make_first_range(characters);
  const std::vector<std::string> added(names.begin(), names.end());
  const ModelInfo info = ModelInfo::read(*model.module);
  FolderFiles files = model.folder;
  addTokens(files, added, info.sourceVocabulary, info.targetVocabulary);
  json config = json::parse(files.at("config.json"));
  config["vocab_size"] = info.sourceVocabulary + std::ssize(added);
  if (config.contains("decoder_vocab_size"))
    config["decoder_vocab_size"] = info.targetVocabulary + std::ssize(added);
  std::vector<std::string> allAdded = addedCharacters(config);
  llvm::append_range(allAdded, added);
  config[addedCharactersKey] = allAdded;
  files["config.json"] = config.dump();

  // The new model is read from a folder like any other, and so is just what its own will hold.
  const Scratch scratch;
  const fs::path &folder = scratch.path();
  for (const auto &[name, bytes] : files)
    writeAtomically(folder / name, bytes);
  Origin origin = model.origin;
  origin.tokenizer = model.tokenizer;
  origin.grown = writeWeights(folder / "model.safetensors", model, added);

  LoadOptions options;
  options.training = true;
  LoadedModel repaired = loadModel(*model.module.get().getContext(), folder, options);
  repaired.task = model.task;
  repaired.task.addedCharacters = llvm::join(allAdded, " ");
  repaired.provenance = model.provenance;
  repaired.weightsIdentity = model.weightsIdentity;
  repaired.origin = origin;
  return repaired;
}

} // namespace heddle
