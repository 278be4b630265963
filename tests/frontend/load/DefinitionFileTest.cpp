#include "dialect/ir/Diagnostics.h"
#include "frontend/load/LoadModel.h"
#include "frontend/load/Parameters.h"
#include "tests/frontend/TestFolders.h"

#include <numeric>

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr const char *bigram = R"(#include <heddle/heddle.h>
using namespace heddle;
Tensor bigram(Model &m) {
  int rows = m.option("rows", 8);
  m.tie({"in", "out"});
  Tensor x = embed(parameter("in", {rows, 2}, {.mean = 3, .deviation = 2}), m.target());
  return linear(x + parameter("shift", {2}, {.mean = 3, .deviation = 2}),
                parameter("out", {rows, 2}, {}));
}
HEDDLE_MODEL(bigram))";

struct DefinitionFileTest : testing::Test {
  DefinitionFileTest() {
    options.resources = HEDDLE_RESOURCES;
    options.seed = 1;
    options.trustRecords = records.path;
  }
  LoadedModel load(const std::string &source) {
    return loadModel(context, folder.write("my model.cpp", source), options);
  }
  /// Loads a definition with the statements `body` on its third line.
  LoadedModel loadBody(const std::string &body) {
    return load("#include <heddle/heddle.h>\nheddle::Tensor f(heddle::Model &m) {\n" + body +
                "}\nHEDDLE_MODEL(f)");
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  ScratchFolder folder, records;
  LoadOptions options;
};

TEST_F(DefinitionFileTest, SeedsWeightsByName) {
  options.overrides["rows"] = "20000";
  LoadedModel model = load(bigram);
  std::vector<std::string> names;
  for (ParameterOp op : parametersOf(*model.module))
    names.push_back(op.getName().str());
  EXPECT_THAT(names, testing::UnorderedElementsAre("in", "shift"));
  EXPECT_THAT(sourceLine(parametersOf(*model.module)[0].getLoc()), HasSubstr("my model.cpp:6"));

  std::vector<float> values = model.weights("in");
  ASSERT_EQ(values.size(), 40000u);
  double mean = std::accumulate(values.begin(), values.end(), 0.0) / 40000;
  double square = std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / 40000;
  EXPECT_NEAR(mean, 3, 0.05);
  EXPECT_NEAR(square - mean * mean, 4, 0.15);

  std::vector<float> shift = model.weights("shift");
  EXPECT_NE(shift[0], values[0]);
  options.overrides.clear();
  EXPECT_EQ(load(bigram).weights("shift"), shift);
  options.seed = 2;
  EXPECT_NE(load(bigram).weights("shift"), shift);
}

TEST_F(DefinitionFileTest, TakesOptionsWeightsAndTokenizerFromAFolder) {
  options.seed.reset();
  EXPECT_ERROR(load(bigram), "give either --weights DIR, or --seed N");
  options.weights = folder.path;
  folder.write("model.safetensors", safetensors({{"out", {{2, 2}, bytesOf<float>({1, 2, 3, 4})}},
                                                 {"shift", {{2}, bytesOf<float>({5, 6})}}}));
  EXPECT_ERROR(load(bigram),
               "needs [8, 2] (declared at " + folder.path.string() + "/my model.cpp:6");
  folder.write("config.json", R"({"rows": 2})");
  folder.write("spiece.model", tokenizerOf(2));
  LoadedModel model = load(bigram);
  EXPECT_THAT(model.weights("out"), testing::ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(model.tokenizer, tokenizerOf(2));
}

TEST_F(DefinitionFileTest, ATrainedFolderHoldsTheSourcesAndEveryOption) {
  folder.write("parts/the #1 $header.h",
               std::string(bigram).insert(std::string(bigram).find("m.tie"), R"(
    m.option("rate", 0.5), m.option("twice", 1), m.option("twice", 2);)"));
  options.training = true;
  options.overrides["rows"] = "2";
  options.pair = "EN-de";
  json files = load(R"(#include "./parts/the #1 $header.h")").folder;
  EXPECT_EQ(files.size(), 3u);
  EXPECT_EQ(json::parse(files["config.json"].get<std::string>()), json::parse(R"({
    "model_type": "heddle", "heddle_format": 1, "heddle_definition": "my model.cpp",
    "heddle_pair": "en-de", "task_specific_params": {"translation_en_to_de": {"prefix": ""}},
    "decoder_start_token_id": 0, "eos_token_id": 1, "max_positions": 1024,
    "rows": 2, "rate": 0.5, "twice": null})"));

  ScratchFolder trained;
  for (const auto &file : files.items())
    trained.write(file.key(), file.value().get<std::string>());
  trained.write("model.safetensors", safetensors({{"in", {{2, 2}, bytesOf<float>({1, 2, 3, 4})}},
                                                  {"shift", {{2}, bytesOf<float>({5, 6})}}}));
  options = {};
  options.resources = HEDDLE_RESOURCES;
  options.trustRecords = records.path;
  LoadedModel model = loadModel(context, trained.path, options);
  EXPECT_THAT(model.weights("shift"), testing::ElementsAre(5, 6));
  EXPECT_EQ(model.task.defaultPair().name(), "en-de");
}

TEST_F(DefinitionFileTest, AModelWithoutASourceTranslatesIfItHasAPair) {
  EXPECT_FALSE(load(bigram).task.translates);
  options.training = true;
  options.pair = "en-de";
  EXPECT_TRUE(load(bigram).task.translates);
}

TEST_F(DefinitionFileTest, AFolderRunsOnlyTheCodeThatWasChosenBefore) {
  const std::string source = "\ufeff#include \"heddle/heddle.h\"\n#include \"parts/body.h\"\n";
  const ScratchFolder download;
  const std::filesystem::path main = download.write("a \"=\\ b.cpp", source);
  download.write("parts/body.h", bigram);
  download.write(
      "config.json",
      json{{"model_type", "heddle"}, {"heddle_definition", main.filename()}, {"rows", 2}}.dump());
  download.write("model.safetensors", safetensors({{"in", {{2, 2}, bytesOf<float>({1, 2, 3, 4})}},
                                                   {"shift", {{2}, bytesOf<float>({5, 6})}}}));
  LoadOptions unseeded = options;
  unseeded.seed.reset();
  const auto loadDownload = [&] { return loadModel(context, download.path, unseeded); };
  EXPECT_ERROR(loadDownload(), "add --trust-code");

  folder.write("parts/body.h", bigram);
  load(source);
  download.write("heddle/heddle.h", "#error This file was never seen, and must not be compiled.");
  const LoadedModel model = loadDownload();
  EXPECT_THAT(parametersOf(*model.module)[0]
                  .getLoc()
                  ->findInstanceOf<mlir::FileLineColLoc>()
                  .getFilename()
                  .str(),
              HasSubstr(download.path / "parts/body.h"));
  EXPECT_THAT(sourceLine(parametersOf(*model.module)[0].getLoc()), HasSubstr("body.h:6"));

  download.write("parts/body.h", std::string(bigram) + "\n");
  EXPECT_ERROR(loadDownload(), "add --trust-code");
  remove(download.path / "parts/body.h");
  EXPECT_ERROR(loadDownload(), "add --trust-code");
}

TEST_F(DefinitionFileTest, IsNotTrainedWithAHeaderThatAFolderCannotHold) {
  folder.write("bigram.h", bigram);
  std::filesystem::path source = folder.write("inner/model.cpp", R"(#include "../bigram.h")");
  options.training = true;
  EXPECT_ERROR(loadModel(context, source, options),
               "bigram.h, which a trained model's folder could not");
  EXPECT_TRUE(is_empty(records.path));
}

TEST_F(DefinitionFileTest, AVocabularyMustFitATableOfFixedSize) {
  options.training = true;
  options.overrides["eos_token_id"] = "5";
  options.vocabulary = [](const VocabularyNeeds &needs) {
    EXPECT_EQ(needs.endToken, 5);
    EXPECT_EQ(needs.rows, 8);
    return tokenizerOf(9);
  };
  EXPECT_ERROR(load(bigram), "the vocabulary has 9 pieces, but");
}

TEST_F(DefinitionFileTest, ReportsWhatDoesNotBuild) {
  EXPECT_ERROR(load("nonsense"), "my model.cpp does not compile:\n");
  EXPECT_ERROR(load("int unrelated;"), "names no model");
  EXPECT_ERROR(load("void absent(); void f() { absent(); }"), "does not link: undefined symbol");
}

TEST_F(DefinitionFileTest, ReportsWhatGoesWrongWhileRunning) {
  EXPECT_ERROR(loadBody(R"(m.reject("too wide");)"), "my model.cpp:3: too wide");
  EXPECT_ERROR(loadBody("__builtin_abort();"), "my model.cpp crashed");
  EXPECT_ERROR(loadBody("std::exit(0);"), "exited with status 0");
  EXPECT_ERROR(loadBody("throw std::bad_function_call();"),
               "threw an exception: bad_function_call");
  EXPECT_ERROR(loadBody("throw 1;"), "threw an exception");
}

TEST_F(DefinitionFileTest, UsesTheCompilerAndFlagsInCxx) {
  ScopedEnvironment environment;
  environment.set("CXX", "c++ -DFLAG");
  EXPECT_ERROR(load("#ifdef FLAG\n#error the flag arrived\n#endif"), "the flag arrived");
  environment.set("CXX", "no-such-compiler");
  EXPECT_ERROR(load(bigram), "'no-such-compiler' was not found; set CXX");
}

} // namespace
} // namespace heddle::test
