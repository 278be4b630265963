// heddle-make-checks FOLDER GRAPHS ISA...: compiles the test models and that many random graphs,
// and writes each with what the reference interpreter expects of it, for heddle-run-checks.
// A GPU also gets trainers. For WebAssembly, each is a module that checks itself.
#include "compiler/target/Isa.h"
#include "runtime/support/Scratch.h"
#include "tests/compiler/Cases.h"
#include "tests/compiler/ReferenceTrainer.h"

#include <iostream>

using namespace heddle;

int main(int argc, char **argv) try {
  if (argc < 4) {
    std::cerr << "usage: heddle-make-checks FOLDER GRAPHS ISA...\n";
    return 2;
  }
  std::vector<testing::Case> cases = {testing::extremesCase(), testing::languageModelCase(),
                                      testing::longAttentionCase(Precision::Int8)};
  for (const Precision precision : {Precision::F32, Precision::Int8}) {
    cases.push_back(testing::paperCase(precision));
    cases.push_back(testing::feedForwardCase(precision));
  }
  for (int seed = 0; seed < std::stoi(argv[2]); seed++)
    cases.push_back(testing::randomCase(seed));

  const std::filesystem::path folder = argv[1];
  create_directories(folder);
  const std::vector<std::string> isas(argv + 3, argv + argc);
  const bool isWasm = isaNamed(isas.front()).isWasm();
  const char *extension = isWasm ? ".mjs" : ".so";
  // There int4 has a plan of its own.
  if (isWasm)
    cases.emplace_back(testing::feedForwardCase(Precision::Int4)).name = "feed_forward_int4";
  const auto write = [&](const testing::Case &each, const std::string &name, Artifact artifact,
                         const nlohmann::json &expected) {
    LoadedModel model = each.seeded->model();
    testing::compileProgram(model, each.precision, isas, /*checked=*/false,
                            folder / (name + extension), artifact);
    std::string bytes;
    nlohmann::json::to_cbor(expected, bytes);
    writeFile(folder / (name + ".cbor"), bytes);
  };
  for (const testing::Case &each : cases)
    write(each, each.name, Artifact::Program, each.expectationOn(isas.front()));

  if (isaNamed(isas.front()).isGpu())
    for (const testing::Case &each : {testing::manyTokensCase(), testing::largeWeightsCase(),
                                      testing::paperCase(Precision::Int8), testing::randomCase(2)})
      write(each, "training_" + each.name, Artifact::TrainingProgram,
            testing::trainByReference(*each.seeded, each.pairs));
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-make-checks: " << error.what() << '\n';
  return 1;
}
