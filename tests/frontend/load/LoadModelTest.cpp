#include "frontend/load/LoadModel.h"

#include "dialect/ir/ModelInfo.h"
#include "dialect/reference/Interpreter.h"
#include "frontend/dsl/Trace.h"
#include "frontend/families/Families.h"
#include "frontend/load/BindWeights.h"
#include "frontend/load/Parameters.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/Program.h"
#include "tests/frontend/TestFolders.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <cmath>
#include <numeric>
#include <set>

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string query = "encoder.block.0.layer.0.SelfAttention.q.weight";

TestTensor filled(const std::vector<int64_t> &shape, float value) {
  return {shape, bytesOf(std::vector<float>(mlir::ShapedType::getNumElements(shape), value))};
}

/// A folder with a tiny T5, whose tensors are named and shaped as transformers saves them.
struct LoadModelTest : testing::Test {
  LoadModelTest() {
    tensors["shared.weight"] = filled({10, 4}, 1);
    for (std::string stack : {"encoder", "decoder"}) {
      std::string layer = stack + ".block.0.layer.", last = stack == "encoder" ? "1" : "2";
      tensors[stack + ".final_layer_norm.weight"] = filled({4}, 1);
      tensors[layer + "0.SelfAttention.relative_attention_bias.weight"] = filled({32, 2}, 1);
      tensors[layer + last + ".layer_norm.weight"] = filled({4}, 1);
      tensors[layer + last + ".DenseReluDense.wi.weight"] = filled({8, 4}, 1);
      tensors[layer + last + ".DenseReluDense.wo.weight"] = filled({4, 8}, 1);
      addAttention(layer + "0.", "SelfAttention");
    }
    addAttention("decoder.block.0.layer.1.", "EncDecAttention");
    folder.write("spiece.model", tokenizerOf(8));
    options.note = [this](std::string_view text) { notes += text; };
  }
  void addAttention(const std::string &layer, const std::string &kind) {
    tensors[layer + "layer_norm.weight"] = filled({4}, 1);
    for (const char *name : {".q.weight", ".k.weight", ".v.weight"})
      tensors[layer + kind + name] = filled({6, 4}, 1);
    tensors[layer + kind + ".o.weight"] = filled({4, 6}, 1);
  }

  LoadedModel load() {
    folder.write("config.json", config.dump());
    folder.write("model.safetensors", safetensors(tensors));
    return loadModel(context, folder.path, options);
  }
  mlir::OwningOpRef<mlir::ModuleOp> traceT5() {
    return trace(context, findFamily("t5").definition, config, {});
  }

  static std::set<std::string> namesIn(mlir::ModuleOp module) {
    std::set<std::string> names;
    for (ParameterOp op : parametersOf(module))
      names.insert(op.getName().str());
    return names;
  }
  static std::vector<reference::Matrix> forward(mlir::ModuleOp module, const Weights &weights) {
    return reference::Interpreter(module, weights)
        .run(Role::Forward, reference::Batch::of({{3, 1}}, {{0}}));
  }
  float firstLogit() {
    LoadedModel model = load();
    return forward(*model.module, model.weights)[0](0, 0);
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  ScratchFolder folder;
  TestTensors tensors;
  LoadOptions options;
  std::string notes;
  json config = json::parse(R"({"model_type": "t5", "vocab_size": 10, "d_model": 4, "d_kv": 3,
    "num_heads": 2, "d_ff": 8, "num_layers": 1, "num_decoder_layers": null,
    "task_specific_params": {"summarization": {"prefix": "summarize: "},
      "translation_en_to_de": {"prefix": "to German: "},
      "translation_en_to_fr": {"prefix": "to French: "}}})");
};

TEST_F(LoadModelTest, StoresATiedMatrixOnce) {
  tensors["lm_head.weight"] = {{10, 4}, bytesOf(std::vector<uint16_t>(40, 0x3c00)), "F16"};
  tensors["encoder.embed_tokens.weight"] = tensors["shared.weight"];
  LoadedModel model = load();
  EXPECT_THAT(namesIn(*model.module), Contains("shared.weight"));
  EXPECT_THAT(namesIn(*model.module),
              Not(Contains(testing::ContainsRegex("lm_head|embed_tokens"))));
  EXPECT_EQ(model.tokenizer, tokenizerOf(8));
}

TEST_F(LoadModelTest, TiedParametersTakeAnyStoredMember) {
  tensors["decoder.embed_tokens.weight"] = tensors.extract("shared.weight").mapped();
  tensors["lm_head.weight"] = filled({10, 4}, 2);
  std::set<std::string> names = namesIn(*load().module);
  EXPECT_THAT(names, testing::IsSupersetOf({"decoder.embed_tokens.weight", "lm_head.weight"}));
  EXPECT_THAT(names, Not(Contains("encoder.embed_tokens.weight")));
}

TEST_F(LoadModelTest, ScalesTheOutputUnlessTheConfigSaysNot) {
  // The last norm makes a row of four ones, and the head's rows are all alike.
  EXPECT_NEAR(firstLogit(), 4 / std::sqrt(4.0), 1e-4);
  config["tie_word_embeddings"] = false;
  EXPECT_ERROR(load(), "lacks tensor 'lm_head.weight'");
  tensors["lm_head.weight"] = filled({10, 4}, 3);
  EXPECT_NEAR(firstLogit(), 12, 1e-4);
  config["tie_word_embeddings"] = true; // As transformers 5 saves FLAN.
  config["scale_decoder_outputs"] = false;
  EXPECT_NEAR(firstLogit(), 12, 1e-4);
}

TEST_F(LoadModelTest, GatesTheFeedForward) {
  config["feed_forward_proj"] = "gated-gelu";
  EXPECT_ERROR(load(), "lacks 4 tensors: 'encoder.block.0.layer.1.DenseReluDense.wi_0.weight', "
                       "'encoder.block.0.layer.1.DenseReluDense.wi_1.weight'");
}

TEST_F(LoadModelTest, BucketsStartWhereTheyDoInTransformers) {
  // Has the model return its two bias tables, made of weights that equal their bucket.
  config["num_heads"] = 1;
  config.erase("num_decoder_layers");
  auto module = traceT5();
  llvm::SmallVector<mlir::Value> tables;
  module->walk([&](GenerateOp op) { tables.push_back(op); });
  module->walk([&](mlir::func::ReturnOp op) { op->setOperands(tables); });
  Weights seeded = seedWeights(*module, 1);
  auto buckets =
      forward(*module, Weights([&](const std::string &name, int64_t first, int64_t count) {
        std::vector<float> values = seeded(name, first, count);
        if (name.ends_with("bias.weight"))
          std::iota(values.begin(), values.end(), first);
        return values;
      }));

  ASSERT_EQ(buckets.size(), 2u);
  auto expected = [](int distance, int exact, const std::vector<int> &starts) {
    return distance < exact
               ? distance
               : exact - 1 + (std::ranges::upper_bound(starts, distance) - starts.begin());
  };
  for (int r = -128; r <= 128; ++r) {
    EXPECT_EQ(buckets[0](0, r + 128),
              expected(std::abs(r), 8, {8, 12, 16, 23, 32, 46, 64, 91}) + (r > 0 ? 16 : 0))
        << r;
    EXPECT_EQ(buckets[1](0, r + 128),
              expected(std::max(-r, 0), 16,
                       {16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113}))
        << r;
  }
}

TEST_F(LoadModelTest, NamesTheTensorAtFault) {
  TestTensor good = tensors.extract(query).mapped();
  EXPECT_ERROR(load(), "lacks tensor '" + query + "'");
  tensors[query] = filled({4, 6}, 1);
  EXPECT_ERROR(load(), query + "' has the shape [4, 6], but the model needs [6, 4]");
  tensors[query] = {good.shape, good.bytes, "I32"};
  EXPECT_ERROR(load(), query + "' holds I32");
  tensors[query] = filled(good.shape, INFINITY);
  EXPECT_ERROR(load().weights(query), query + "' is not finite: element 0 is inf");

  tensors["decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"] = good;
  tensors["extra.weight"] = good;
  EXPECT_ERROR(load(), "leaves unused, so its options may not fit: tensor 'extra.weight'");
}

TEST_F(LoadModelTest, PicksThePrefixOfAPair) {
  EXPECT_EQ(load().task.defaultPair().frame.prefix, "");
  EXPECT_THAT(notes, HasSubstr("has the pairs en-de, en-fr"));
  EXPECT_EQ(load().task.input, HEDDLE_INPUT_LINES);
  options.pair = "en-fr";
  EXPECT_EQ(load().task.defaultPair().frame.prefix, "to French: ");
  EXPECT_THAT(load().about(), HasSubstr("pair: en-fr\n"));
  options.pair = "de-en";
  EXPECT_ERROR(load(), "has no pair 'de-en'; it has en-de, en-fr");
  config.erase("task_specific_params");
  EXPECT_ERROR(load(), "lists no language pairs");
}

TEST_F(LoadModelTest, TakesSeveralPairsOrAll) {
  for (const auto &[given, listed] :
       {std::pair("EN-fr, en-de,en-fr", "en-fr, en-de"), std::pair("all", "en-de, en-fr"),
        std::pair("en-fr,all", "en-fr, en-de")}) {
    options.pair = given;
    const runtime::Task task = load().task;
    EXPECT_EQ(task.listPairs(), listed);
    EXPECT_EQ(task.findPair("en-fr").frame.prefix, "to French: ");
    EXPECT_EQ(task.input, HEDDLE_INPUT_SENTENCES);
  }
  options.pair = "en-de,en-it";
  EXPECT_ERROR(load(), "has no pair 'en-it'; it has en-de, en-fr");
  options.pair = "en-de,";
  EXPECT_ERROR(load(), "a pair is missing");
  options.pair = "all";
  options.training = true;
  EXPECT_ERROR(load(), "one pair at a time");
}

TEST_F(LoadModelTest, StopsAtEveryListedEndToken) {
  folder.write("generation_config.json",
               R"({"eos_token_id": [1, 5, 1], "bad_words_ids": [[5], [6]]})");
  EXPECT_EQ(load().task.stopTokens, runtime::Sequence{5});
  EXPECT_EQ(load().task.banned, (runtime::Sequence{6, -1}));
  folder.write("generation_config.json", R"({"eos_token_id": [1, 5000]})");
  EXPECT_ERROR(load(), "eos_token_id lists 5000, where it needs a token id");
}

TEST_F(LoadModelTest, AT5WithoutTasksIsGivenWholeLines) {
  config.erase("task_specific_params");
  EXPECT_EQ(load().task.input, HEDDLE_INPUT_LINES);
}

TEST_F(LoadModelTest, FollowsTheGenerationSettingsThatAreStated) {
  const auto settings = [&] { return load().task.generation; };
  const auto bytesOfRules = [](const heddle_generation &rules) {
    return std::bit_cast<std::array<char, sizeof rules>>(rules);
  };
  config["task_specific_params"]["translation_en_to_de"]["num_beams"] = 7;
  options.pair = "en-de";
  EXPECT_EQ(bytesOfRules(settings()), bytesOfRules(runtime::noRules));
  config["num_beams"] = 6;
  EXPECT_EQ(settings().beam_size, 6);

  folder.write("generation_config.json", R"({"length_penalty": 0, "early_stopping": "never",
                                             "renormalize_logits": true, "do_sample": true})");
  heddle_generation expected = runtime::noRules;
  expected.length_penalty = 0;
  expected.stopping = HEDDLE_STOP_AT_BOUND;
  expected.renormalizing = HEDDLE_RENORMALIZE_ALL;
  EXPECT_EQ(bytesOfRules(settings()), bytesOfRules(expected));
  EXPECT_THAT(notes, HasSubstr("are not built in: do_sample"));

  folder.write("generation_config.json", R"({"early_stopping": 3})");
  EXPECT_ERROR(load(), R"(early_stopping has 3, where it needs one of true, false, "never")");
  folder.write("generation_config.json", R"({"num_beams": 65})");
  EXPECT_ERROR(load(), "num_beams has 65, where it needs a whole number from 1 to 64");
  options.generationConfig = false;
  EXPECT_EQ(bytesOfRules(settings()), bytesOfRules(runtime::noRules));
}

TEST_F(LoadModelTest, ATrainedFamilyKeepsWhatTransformersReads) {
  config["dtype"] = "bfloat16";
  folder.write("generation_config.json", R"({"eos_token_id": 1, "num_beams": 4})");
  folder.write("tokenizer_config.json", "{ }");
  options.training = true;
  options.pair = "en-fr";
  options.overrides = {{"dropout_rate", "0.25"}, {"eos_token_id", "3"}};
  json files = load().folder;

  config.update({{"dropout_rate", 0.25},
                 {"eos_token_id", 3},
                 {"dtype", "float32"},
                 {"heddle_format", 1},
                 {"heddle_pair", "en-fr"}});
  auto parsed = [&](const char *name) { return json::parse(files[name].get<std::string>()); };
  EXPECT_EQ(parsed("config.json"), config);
  EXPECT_EQ(parsed("generation_config.json"), (json{{"eos_token_id", 3}, {"num_beams", 4}}));
  EXPECT_EQ(files["tokenizer_config.json"], "{ }");

  options = {};
  EXPECT_EQ(load().task.defaultPair().frame.prefix, "to French: ");
}

TEST_F(LoadModelTest, ATrainedFamilyKeepsNestedOptionsNested) {
  folder.write("config.json", R"({"rope": {"type": "linear", "factor": 2}, "text": null})");
  LocalFolder original(folder.path);
  const json changes = {{"rope.factor", 4}, {"text.width", 8}};
  const json saved =
      json::parse(trainedFamilyFolder(original, json::object(), changes).at("config.json"));
  EXPECT_EQ(saved["rope"], (json{{"type", "linear"}, {"factor", 4}}));
  EXPECT_EQ(saved["text"], (json{{"width", 8}}));
}

TEST_F(LoadModelTest, RefusesANewerFormat) {
  config["heddle_format"] = 2;
  EXPECT_ERROR(load(), "has heddle_format 2, but this heddle reads only up to 1");
  config["heddle_format"] = "one";
  EXPECT_ERROR(load(), "heddle_format is \"one\"");
}

TEST_F(LoadModelTest, CompilesOnlyADefinitionInsideTheFolder) {
  config["model_type"] = "heddle";
  EXPECT_ERROR(load(), "heddle_definition in config.json is null");
  config["heddle_definition"] = "../model.cpp";
  EXPECT_ERROR(load(), "must be the name of a C++ file in the same folder");
  config["heddle_definition"] = "model.cpp";
  EXPECT_ERROR(load(), "has no model.cpp");
}

TEST_F(LoadModelTest, CompilesNoDefinitionFromTheHub) {
  const std::string commit(40, 'c'), cached = "models--some--model/";
  folder.write(cached + "refs/main", commit);
  folder.write(cached + "snapshots/" + commit + "/config.json",
               R"({"model_type": "heddle", "heddle_definition": "model.cpp"})");
  folder.write(cached + "snapshots/" + commit + "/model.cpp", "");
  ScopedEnvironment environment;
  environment.set("HF_HUB_CACHE", folder.path.c_str());
  environment.set("HF_HUB_OFFLINE", "1");
  EXPECT_ERROR(loadModel(context, "some/model", {}), "runs no code that it has downloaded");
}

TEST_F(LoadModelTest, ExplainsWhatIsNoModel) {
  remove(folder.path / "spiece.model");
  EXPECT_ERROR(load(), "has no spiece.model");
  config["model_type"] = "lstm";
  EXPECT_ERROR(load(), "unknown model_type 'lstm'; the built-in families are: bart, gemma2, ");
  config.erase("model_type");
  EXPECT_ERROR(load(), "has no model_type");
  EXPECT_ERROR(loadModel(context, folder.path / "model.safetensors", {}), "name its folder");
  EXPECT_ERROR(loadModel(context, folder.path / "absent", {}), "No such file");
  EXPECT_ERROR(loadModel(context, "absent.cpp", {}), "No such file");
  options.seed = 1;
  EXPECT_ERROR(load(), "--weights and --seed are for a definition");
  options.revision = "main";
  EXPECT_ERROR(load(), "--revision is for a model on the Hub");
}

} // namespace
} // namespace heddle::test
