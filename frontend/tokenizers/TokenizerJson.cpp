#include "frontend/tokenizers/TokenizerJson.h"

#include "frontend/tokenizers/Languages.h"
#include "frontend/tokenizers/SentencePieces.h"
#include "runtime/support/Error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Base64.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;

class TokenizerJson {
public:
  TokenizerJson(const std::filesystem::path &path, json contents)
      : root(std::move(contents)), model(root["model"]), list{.file = path.string()} {}

  TokenList read() && {
    for (const char *key :
         {"byte_fallback", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"})
      if (const json &value = model[key];
          value == true || (value.is_string() && !value.get<std::string>().empty()))
        refuse(key, value);

    // Early files do not name their model.
    const json type = model.value("type", json(model.contains("merges") ? "BPE" : "Unigram"));
    std::vector<json> splitters = stepsOf(root["pre_tokenizer"], "pretokenizers");
    if (type == "BPE" && splitters.size() == 1 && splitters.front()["type"] == "ByteLevel")
      readByteLevel(splitters.front());
    else if (type == "BPE" || type == "Unigram")
      readConverted(type == "BPE", splitters);
    else
      refuse("model", type);
    return std::move(list);
  }

private:
  [[noreturn]] void refuse(std::string_view part, const json &value) const {
    throw Error("{}: heddle does not support the {} {:.120}", list.file, part, value.dump());
  }

  static std::vector<json> stepsOf(const json &stage, const char *key) {
    if (stage.is_null())
      return {};
    return stage.at("type") == "Sequence" ? stage.at(key).get<std::vector<json>>()
                                          : std::vector<json>(1, stage);
  }

  void readByteLevel(json splitter) {
    if (splitter["add_prefix_space"] == true || splitter["use_regex"] == false)
      refuse("pre_tokenizer", splitter);
    if (!stepsOf(root["normalizer"], "normalizers").empty())
      refuse("normalizer", root["normalizer"]);
    list.scheme = TokenList::Scheme::MergedBytes;
    readMerges();
  }

  /// SentencePiece does again what these steps were written to imitate.
  void readConverted(bool hasMerges, std::vector<json> splitters) {
    std::erase_if(splitters, [](json &step) { return step["type"] == "WhitespaceSplit"; });
    if (splitters.size() != 1 || splitters.front()["replacement"] != "▁" ||
        splitters.front()["add_prefix_space"] == false ||
        splitters.front()["prepend_scheme"] == "never")
      refuse("pre_tokenizer", root["pre_tokenizer"]);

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

  std::string characterMap() {
    std::vector<char> bytes;
    for (json &step : stepsOf(root["normalizer"], "normalizers")) {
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
    list.add(model["vocab"]);
    for (const json &merge : model.at("merges"))
      list.addMerge(merge, list.file);
    for (const json &added : root["added_tokens"]) {
      if (added.at("special") == true ||
          isLanguageWithScript(added.at("content").get<std::string>()))
        list.add(added.at("content"), added.at("id"));
    }
  }

  std::vector<ScoredPiece> readUnigram() {
    std::vector<ScoredPiece> pieces;
    for (const json &entry : model.at("vocab"))
      pieces.push_back({.text = entry.at(0), .score = entry.at(1)});
    for (const json &added : root["added_tokens"]) {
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

  json root;
  json &model;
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
