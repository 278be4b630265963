#include "frontend/checkpoint/Checkpoint.h"

#include "frontend/checkpoint/Config.h"
#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/tokenizer/Tokenizer.h"
#include "tests/frontend/TestFolders.h"

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;

struct CheckpointTest : testing::Test {
  void writeIndex(const std::map<std::string, std::string> &shards) const {
    scratch.write("model.safetensors.index.json", json{{"weight_map", shards}}.dump());
  }
  static TestTensor holding(float value) { return {{1}, bytesOf<float>({value})}; }
  std::string packTokenizer(int64_t rows) {
    return FolderTokenizer::read(folder).value().pack(rows, rows, /*endToken=*/0);
  }

  ScratchFolder scratch;
  LocalFolder folder{scratch.path};
};

TEST_F(CheckpointTest, JoinsShards) {
  scratch.write("1.safetensors", safetensors({{"a", holding(1)}}));
  scratch.write("2.safetensors", safetensors({{"b", holding(2)}}));
  writeIndex({{"a", "1.safetensors"}, {"b", "2.safetensors"}});
  Checkpoint checkpoint(folder);
  EXPECT_THAT(checkpoint.tensors().at("a").toFloats(), ElementsAre(1));
  EXPECT_THAT(checkpoint.tensors().at("b").toFloats(), ElementsAre(2));
}

TEST_F(CheckpointTest, RejectsShardsThatDisagreeWithTheIndex) {
  scratch.write("1", safetensors({{"a", holding(1)}}));
  scratch.write("2", safetensors({{"a", holding(1)}, {"b", holding(2)}}));
  writeIndex({{"a", "1"}, {"b", "1"}});
  EXPECT_ERROR(Checkpoint(folder), "puts tensor 'b' in 1, which lacks it");
  writeIndex({{"a", "1"}, {"b", "2"}});
  EXPECT_ERROR(Checkpoint(folder), "'a' is in another shard");
  writeIndex({{"a", "3"}});
  EXPECT_ERROR(Checkpoint(folder), "has no 3");
  writeIndex({{"a", "../1"}});
  EXPECT_ERROR(Checkpoint(folder), "in the same folder");
  scratch.write("model.safetensors.index.json", "{}");
  EXPECT_ERROR(Checkpoint(folder), "no weight_map");
}

TEST_F(CheckpointTest, ExplainsMissingWeights) {
  EXPECT_ERROR(Checkpoint(folder), "has no model.safetensors");
  scratch.write("pytorch_model.bin", "<html>");
  EXPECT_ERROR(Checkpoint(folder), "pytorch_model.bin: it is neither a zip archive nor a pickle");
  create_symlink("gone", scratch.path / "model.safetensors");
  EXPECT_ERROR(Checkpoint(folder), "model.safetensors: No such file");
}

TEST_F(CheckpointTest, ReadsViewsOfAStorageAsTorchSavesThem) {
  for (const char *layout : {"/zip", "/legacy"}) {
    scratch.write("pytorch_model.bin", readFile(std::string(TORCH_FILES) + layout));
    const Checkpoint checkpoint(folder);
    const auto &tensors = checkpoint.tensors();
    EXPECT_THAT(tensors.at("matrix").toFloats(), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(tensors.at("transposed").shape, ElementsAre(3, 2));
    EXPECT_THAT(tensors.at("transposed").toFloats(), ElementsAre(0, 3, 1, 4, 2, 5));
    EXPECT_THAT(tensors.at("row").toFloats(), ElementsAre(3, 4, 5));
    EXPECT_THAT(tensors.at("half").toFloats(), ElementsAre(1.5, -2));
  }
}

TEST_F(CheckpointTest, ReadsPartsOfATensorAndLeavesItWhole) {
  scratch.write("pytorch_model.bin", readFile(TORCH_FILES "/zip"));
  const Checkpoint checkpoint(folder);
  EXPECT_THAT(checkpoint.read("half", 1, 9), ElementsAre(-2));
  // The first lies in the file. The second is a copy, whose pages must not be given back.
  EXPECT_THAT(checkpoint.read("matrix", 1, 2), ElementsAre(1, 2));
  EXPECT_THAT(checkpoint.read("transposed", 1, 2), ElementsAre(3, 1));
  EXPECT_THAT(checkpoint.read("matrix", 0, 9), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(checkpoint.read("transposed", 0, 9), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_F(CheckpointTest, KeepsAViewWithinItsStorage) {
  std::string file = readFile(TORCH_FILES "/legacy");
  const std::string offsetOfRow = "QK\3K\3\x85";
  ASSERT_THAT(file, testing::HasSubstr(offsetOfRow));
  file[file.find(offsetOfRow) + 2] = 4;
  scratch.write("pytorch_model.bin", file);
  EXPECT_ERROR(Checkpoint(folder), "\"row\" of the shape [3] reaches beyond its storage of 6");
}

TEST_F(CheckpointTest, IdentityFollowsTheFile) {
  auto path = scratch.write("model.safetensors", safetensors({{"a", holding(1)}}));
  std::string before = Checkpoint(folder).identity();
  EXPECT_EQ(Checkpoint(folder).identity(), before);
  rename(scratch.write("new", safetensors({{"a", holding(2)}})), path);
  EXPECT_NE(Checkpoint(folder).identity(), before);
}

TEST_F(CheckpointTest, GenerationConfigSuppliesTokens) {
  scratch.write("config.json", R"({"eos_token_id": 1, "decoder_start_token_id": 4, "d": null})");
  scratch.write("generation_config.json", R"({"eos_token_id": [2], "num_beams": 9})");
  EXPECT_EQ(readConfig(folder),
            (json{{"eos_token_id", 2}, {"decoder_start_token_id", 4}, {nullOptionsKey, {"d"}}}));
  scratch.write("generation_config.json", R"({"eos_token_id": [2, 3]})");
  EXPECT_EQ(readConfig(folder)["eos_token_id"], 2);
  EXPECT_EQ(readConfig(folder)[stopTokensKey], json::array({3}));
  scratch.write("generation_config.json", R"({"decoder_start_token_id": [2, 3]})");
  EXPECT_ERROR(readConfig(folder), "decoder_start_token_id lists 2 tokens");
}

TEST_F(CheckpointTest, ReadsConfigsAsEditorsSaveThem) {
  EXPECT_ERROR(readConfig(folder), "has no config.json");
  scratch.write("config.json", "\xef\xbb\xbf{\r\n\"width\": 2\r\n}\r\n");
  EXPECT_EQ(readConfig(folder)["width"], 2);
  scratch.write("config.json", "{\n\"width\": 2,\n}");
  EXPECT_ERROR(readConfig(folder), "config.json is not valid JSON: parse error at line 3");
  scratch.write("config.json", "\xff\xfe{");
  EXPECT_ERROR(readConfig(folder), "UTF-16");
  scratch.write("config.json", "[]");
  EXPECT_ERROR(readConfig(folder), "not an object");
}

TEST_F(CheckpointTest, ChecksTheTokenizer) {
  EXPECT_FALSE(FolderTokenizer::read(folder));
  scratch.write("spiece.model", tokenizerOf(8));
  EXPECT_EQ(packTokenizer(8), tokenizerOf(8));
  EXPECT_ERROR(packTokenizer(7), "has 8 pieces, but the model's vocabulary has only 7");
  for (const std::string &corrupt : {tokenizerOf(8).substr(0, 14), std::string()}) {
    scratch.write("spiece.model", corrupt);
    EXPECT_ERROR(packTokenizer(8), "spiece.model is corrupt");
  }
}

TEST_F(CheckpointTest, RebuildsSentencePieceFromTokenizerJson) {
  scratch.write("tokenizer.json", R"({
    "added_tokens": [{"id": 0, "content": "</s>", "special": true}],
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
    "model": {"type": "Unigram", "unk_id": 1, "vocab":
      [["</s>", 0], ["<unk>", 0], ["▁", -1], ["a", -1], ["b", -1], ["ab", -1.5], ["▁a", -3]]}})");
  const std::string model = packTokenizer(7);
  EXPECT_THAT(runtime::Codec::create(model)->encode("ab a</s>"), ElementsAre(2, 5, 2, 3, 1));
}

TEST_F(CheckpointTest, ALoneVocabJsonIsNoTokenizer) {
  scratch.write("vocab.json", R"({"<unk>": 0, "a": 1})");
  EXPECT_ERROR(FolderTokenizer::read(folder), "or merges.txt to go with vocab.json");
}

TEST_F(CheckpointTest, ReadsAndWritesTokensAddedToVocabJson) {
  const std::string pieces = tokenizerOf(3) + "\n\5\n\3▁";
  scratch.write("source.spm", pieces);
  scratch.write("target.spm", pieces);
  scratch.write("vocab.json", R"({"</s>": 0, "<unk>": 1, "▁": 2, "a": 3, "b": 4})");
  const auto expectAdded = [&] {
    const std::string packed = packTokenizer(7);
    const auto codec = runtime::Codec::create(runtime::TokenizerTables::unpack(packed).source);
    EXPECT_THAT(codec->encode("abba"), ElementsAre(2, 3, 5, 2, 3));
    EXPECT_EQ(codec->decode(runtime::Sequence{3, 5, 6}), "abb");
    // One is a control token, and the model has no row for the other.
    EXPECT_THAT(codec->encode("ba aa"), ElementsAre(2, 4, 3, 2, 3, 3));
  };
  scratch.write("added_tokens.json", R"({"bb": 5, "ba": 6, "aa": 7})");
  scratch.write("special_tokens_map.json", R"({"additional_special_tokens": ["ba"]})");
  expectAdded();

  scratch.write("added_tokens.json", "{}");
  scratch.write("tokenizer_config.json", R"({"added_tokens_decoder": {"5": {"content": "bb"},
    "6": {"content": "ba", "special": true}, "7": {"content": "aa"}}})");
  expectAdded();

  scratch.write("tokenizer_config.json", R"({"added_tokens_decoder": {"4": {"content": "bb"}}})");
  EXPECT_ERROR(packTokenizer(7), "gives 'b' the id 4, which is that of the added token 'bb'");
  scratch.write("tokenizer_config.json", R"({"added_tokens_decoder": {"x": {"content": "bb"}}})");
  EXPECT_ERROR(packTokenizer(7), "the id of the added token 'bb' in tokenizer_config.json");
}

TEST_F(CheckpointTest, FollowsOrRefusesAPostProcessor) {
  json tokenizer = json::parse(R"({"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
    "model": {"type": "Unigram", "unk_id": 1, "vocab": [["</s>", 0], ["<unk>", 0], ["▁a", -1]]}})");
  const auto encodeWith = [&](const char *processor) {
    tokenizer["post_processor"] = json::parse(processor);
    scratch.write("tokenizer.json", tokenizer.dump());
    const std::string packed = packTokenizer(5);
    const runtime::Frame frame = FolderTokenizer::read(folder)->frame(
        /*hasSource=*/true, /*endToken=*/0, /*isTagged=*/false);
    return runtime::Tokenizer(
               frame, runtime::Codec::create(runtime::TokenizerTables::unpack(packed).source))
        .encode("a");
  };
  EXPECT_THAT(encodeWith("null"), ElementsAre(2, 0));
  EXPECT_THAT(encodeWith(R"({"type": "BertProcessing", "cls": ["x", 3], "sep": ["y", 4]})"),
              ElementsAre(3, 2, 4));
  EXPECT_THAT(encodeWith(R"({"type": "TemplateProcessing", "single": [{"Sequence": {}}]})"),
              ElementsAre(2));
  EXPECT_ERROR(encodeWith(R"({"type": "BertProcessing", "cls": ["x", 5], "sep": ["y", 0]})"),
               "the token 5, but the model's vocabulary has only 5");
  EXPECT_ERROR(encodeWith(R"({"type": "BertProcessing"})"), "malformed post_processor");
  EXPECT_ERROR(encodeWith(R"({"type": "Other"})"), "does not support the post_processor");
}

TEST_F(CheckpointTest, ListsTheLettersThatATokenizerLacks) {
  // Two more pieces: the mark that begins a word, and ä.
  std::string tokenizer = tokenizerOf(25) + "\n\5\n\3▁" + "\n\4\n\2ä";
  const auto codec =
      runtime::Codec::create(runtime::TokenizerTables::unpack(tokenizer).targetLexicon());
  EXPECT_THAT(missingLetters(*codec, "de"), testing::EndsWith("Y Z y z Ä Ö Ü ö ü ß"));
  EXPECT_EQ(unwritableLetters(missingLetters(*codec, "de")), "Y Z y z Ö Ü ö ü ß");
  EXPECT_EQ(missingLetters(*codec, "xx"), "");
}

TEST_F(CheckpointTest, FindsTheLicenceInTheFrontMatterOnly) {
  scratch.write("README.md", "---\r\ntags: []\r\nlicense: apache-2.0\r\n---\r\n");
  EXPECT_EQ(readLicence(folder), "apache-2.0");
  scratch.write("README.md", "---\ntags: []\n---\nlicense: see below\n");
  EXPECT_EQ(readLicence(folder), "");
}

} // namespace
} // namespace heddle::test
