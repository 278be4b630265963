#include "frontend/tokenizers/TokenizerJson.h"

#include "frontend/tokenizers/Languages.h"
#include "frontend/tokenizers/PipelineJson.h"
#include "frontend/tokenizers/SentencePieces.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Base64.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;

class TokenizerJson {
public:
  TokenizerJson(const std::filesystem::path &path, const json &root)
      : root(root), model(root.at("model")), addedTokens(root.value("added_tokens", json())),
        list{.file = path.string()} {}

  TokenList read() && {
    for (const char *key : {"continuing_subword_prefix", "end_of_word_suffix"})
      if (const json affix = option(key); affix.is_string() && !affix.get<std::string>().empty())
        refuse(key, affix);

    // Early files do not name their model.
    const json type = model.value("type", json(model.contains("merges") ? "BPE" : "Unigram"));
    if (type != "BPE" && type != "Unigram")
      refuse("model", type);
    if (type == "Unigram" || imitatesSentencePiece())
      readConverted(type == "BPE");
    else
      readBytePairs();
    return std::move(list);
  }

private:
  [[noreturn]] void refuse(std::string_view part, const json &value) const {
    throw unsupportedPart(list.file, part, value);
  }

  json option(const char *key) const { return model.value(key, json()); }

  /// Whether a BPE model is like NLLB's: it has no byte fallback, and it has SentencePiece's map of
  /// characters or else nothing but its way to begin a word.
  bool imitatesSentencePiece() const {
    if (option("byte_fallback") == true || option("ignore_merges") == true)
      return false;
    const std::vector<json> normalizers = componentsOf(root, "normalizer");
    return llvm::any_of(normalizers, [](auto &step) { return step.at("type") == "Precompiled"; }) ||
           (normalizers.empty() && beginsWordsAsSentencePiece());
  }

  bool beginsWordsAsSentencePiece() const {
    std::vector<json> splitters = componentsOf(root, "pre_tokenizer");
    std::erase_if(splitters, [](json &step) { return step["type"] == "WhitespaceSplit"; });
    return splitters.size() == 1 && splitters.front()["replacement"] == "▁" &&
           splitters.front()["add_prefix_space"] != false &&
           splitters.front()["prepend_scheme"] != "never";
  }

  void readBytePairs() {
    readPipeline(root, list);
    if (const json unknown = option("unk_token"); unknown.is_string())
      list.unknown = unknown;
    readMerges();
  }

  /// SentencePiece does again what these steps were written to imitate.
  void readConverted(bool hasMerges) {
    if (!beginsWordsAsSentencePiece())
      refuse("pre_tokenizer", root.value("pre_tokenizer", json()));

    std::vector<ScoredPiece> pieces{{.text = "<unk>", .type = ScoredPiece::Unknown}, {.text = "▁"}};
    if (hasMerges) {
      list.scheme = TokenList::Scheme::MergedCharacters;
      list.unknown = model.at("unk_token");
      list.controls.insert(list.unknown);
      readMerges();
    } else {
      pieces = readUnigram();
    }
    list.sentencePiece = writeSentencePiece(pieces, characterMap());
    if (piecesOf(list.sentencePiece).empty())
      throw Error("{} has a corrupt vocabulary or normalizer", list.file);
  }

  std::string characterMap() const {
    std::vector<char> bytes;
    for (json &step : componentsOf(root, "normalizer")) {
      const bool tidiesSpaces =
          step["type"] == "Strip" || step.value("pattern", json()) == json{{"Regex", " {2,}"}};
      if (!tidiesSpaces &&
          (step["type"] != "Precompiled" ||
           errorToBool(llvm::decodeBase64(step["precompiled_charsmap"].get<std::string>(), bytes))))
        refuse("normalizer", step);
    }
    return {bytes.begin(), bytes.end()};
  }

  void readMerges() {
    list.add(model.at("vocab"));
    for (const json &merge : model.at("merges"))
      list.addMerge(merge, list.file);
    for (const json &added : addedTokens) {
      if (added.at("special") == true ||
          isLanguageWithScript(added.at("content").get<std::string>()))
        list.add(added.at("content"), added.at("id"));
    }
  }

  std::vector<ScoredPiece> readUnigram() const {
    std::set<std::string> bytes;
    for (int byte = 0; option("byte_fallback") == true && byte < 256; ++byte)
      bytes.insert(runtime::fallbackSpelling(byte));
    std::vector<ScoredPiece> pieces;
    for (const json &entry : model.at("vocab")) {
      ScoredPiece &piece = pieces.emplace_back(ScoredPiece{entry.at(0), entry.at(1)});
      if (bytes.erase(piece.text) != 0)
        piece.type = ScoredPiece::Byte;
    }
    if (!bytes.empty())
      throw Error("{} has no token '{}', which byte_fallback needs", list.file, *bytes.begin());

    for (const json &added : addedTokens) {
      const size_t id = added.at("id");
      // SentencePiece is never to read an added token, so its piece only holds its number.
      if (id == pieces.size())
        pieces.push_back({.text = fmt::format("<added_{}>", id), .type = ScoredPiece::Control});
      if (added.at("special") == true) {
        pieces.at(id).text = added.at("content");
        pieces.at(id).type = ScoredPiece::Control;
      }
    }
    pieces.at(model.at("unk_id")).type = ScoredPiece::Unknown;
    return pieces;
  }

  const json &root, &model;
  json addedTokens;
  TokenList list;
};

} // namespace

TokenList readTokenizerJson(const std::filesystem::path &path, const json &contents) try {
  return TokenizerJson(path, contents).read();
} catch (const json::exception &error) {
  throw Error("{} is not a tokenizer: {}", path.string(),
              llvm::StringRef(error.what()).split("] ").second.str());
} catch (const std::out_of_range &) {
  throw Error("{} gives a token an id beyond its vocabulary", path.string());
}

} // namespace heddle
