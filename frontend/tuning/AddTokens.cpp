#include "frontend/tuning/AddTokens.h"

#include "frontend/tokenizers/SentencePieces.h"
#include "runtime/support/Error.h"

#include <nlohmann/json.hpp>
#include <sentencepiece_processor.h>

#include <algorithm>

namespace heddle {
namespace {

using nlohmann::json;
using NewTokens = std::vector<std::string>;

/// Names a row that has no token. Files that number tokens by their order need one for every row.
std::string unusedToken(int64_t id) { return fmt::format("<unused_{}>", id); }

/// Adds pieces to a SentencePiece model, from the id `first` on. That is 0 if another file gives
/// the ids. The new pieces get the lowest score there is, so that no other text is cut differently.
void addPieces(std::string &model, const NewTokens &tokens, int64_t first) {
  sentencepiece::SentencePieceProcessor processor;
  if (!processor.LoadFromSerializedProto(model).ok())
    throw Error("the tokenizer is not a SentencePiece model");
  float lowest = 0;
  for (int id = 0; id < processor.GetPieceSize(); ++id)
    lowest = std::min(lowest, processor.GetScore(id));

  std::vector<ScoredPiece> pieces;
  for (int64_t id = processor.GetPieceSize(); id < first; ++id)
    pieces.push_back({.text = unusedToken(id), .type = ScoredPiece::Control});
  for (const std::string &token : tokens)
    if (processor.PieceToId(token) == processor.unk_id())
      pieces.push_back({.text = token, .score = lowest});
  model += writePieces(pieces);
}

void addIds(json &ids, const NewTokens &tokens, int64_t first) {
  for (const std::string &token : tokens)
    ids.emplace(token, first++);
}

void addToTokenizerJson(json &root, const NewTokens &tokens, int64_t first) {
  // transformers numbers added tokens from the vocabulary's size, unless they are in it.
  std::map<int64_t, std::string> added;
  for (const json &token : root["added_tokens"])
    added[token.at("id")] = token.at("content");
  json &vocabulary = root.at("model").at("vocab");
  if (std::ssize(vocabulary) > first || (!added.empty() && added.rbegin()->first >= first))
    throw Error("tokenizer.json has more tokens than the model, so none can be added; give "
                "--keep-vocabulary");
  const auto nameOf = [&](int64_t id) { return added.contains(id) ? added[id] : unusedToken(id); };

  if (vocabulary.is_object()) {
    for (int64_t id = std::ssize(vocabulary); id < first; ++id)
      vocabulary[nameOf(id)] = id;
    return addIds(vocabulary, tokens, first);
  }
  double lowest = 0;
  for (const json &entry : vocabulary)
    lowest = std::min(lowest, entry.at(1).get<double>());
  for (int64_t id = std::ssize(vocabulary); id < first; ++id)
    vocabulary.push_back(json::array({nameOf(id), lowest}));
  for (const std::string &token : tokens)
    vocabulary.push_back(json::array({token, lowest}));
}

} // namespace

bool canAddTokens(const FolderFiles &files) {
  return !files.contains("sentencepiece.bpe.model") || files.contains("tokenizer.json");
}

void addTokens(FolderFiles &files, const NewTokens &tokens, int64_t sourceRows,
               int64_t targetRows) {
  for (auto &[name, bytes] : files) {
    if (name == "spiece.model" || name == "tokenizer.model") {
      addPieces(bytes, tokens, sourceRows);
    } else if (name.ends_with(".spm")) {
      addPieces(bytes, tokens, 0);
    } else if (name.ends_with("vocab.json") || name == "tokenizer.json") {
      json root = json::parse(bytes);
      (name == "tokenizer.json" ? addToTokenizerJson : addIds)(
          root, tokens, name == "target_vocab.json" ? targetRows : sourceRows);
      bytes = root.dump() + '\n';
    }
  }
}

} // namespace heddle
