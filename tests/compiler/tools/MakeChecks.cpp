// Compiles models, and writes each with what the reference interpreter expects of it, for
// heddle-run-checks. For WebAssembly, each is a module that checks itself.
//
// `heddle-make-checks FOLDER GRAPHS ISA...` takes the test models, that many random graphs, and for
// a GPU some trainers. With a model's folder in place of GRAPHS, it takes that in each precision.
#include "compiler/target/Isa.h"
#include "runtime/support/Scratch.h"
#include "tests/compiler/Cases.h"
#include "tests/compiler/ReferenceTrainer.h"

#include <iostream>

namespace fs = std::filesystem;
using namespace heddle;
using testing::Case;

namespace {

struct CheckWriter {
  fs::path folder;
  std::vector<std::string> isas;

  [[nodiscard]] const Isa &isa() const { return isaNamed(isas.front()); }

  void write(const Case &each, const std::string &name, Artifact artifact,
             const nlohmann::json &expected) const {
    LoadedModel model = each.seeded->model();
    testing::compileProgram(model, each.precision, isas, /*checked=*/false,
                            folder / (name + (isa().isWasm() ? ".mjs" : ".so")), artifact);
    std::string bytes;
    nlohmann::json::to_cbor(expected, bytes);
    writeFile(folder / (name + ".cbor"), bytes);
  }

  void writeModel(const Case &each) const {
    write(each, each.name, Artifact::Program, each.expectationOn(isas.front()));
  }

  void writeTrainer(const Case &each) const {
    write(each, "training_" + each.name, Artifact::TrainingProgram,
          testing::trainByReference(*each.seeded, each.pairs));
  }
};

void writeTestModels(const CheckWriter &writer, int graphs) {
  for (const Case &each : {testing::extremesCase(), testing::languageModelCase(),
                           testing::longAttentionCase(Precision::Int8)})
    writer.writeModel(each);
  for (const Precision precision : {Precision::F32, Precision::Int8}) {
    writer.writeModel(testing::paperCase(precision));
    writer.writeModel(testing::feedForwardCase(precision));
  }
  for (int seed = 0; seed < graphs; seed++)
    writer.writeModel(testing::randomCase(seed));

  // There int4 has a plan of its own.
  if (writer.isa().isWasm())
    writer.writeModel(testing::feedForwardCase(Precision::Int4));
  if (writer.isa().isGpu())
    for (const Case &each : {testing::manyTokensCase(), testing::largeWeightsCase(),
                             testing::paperCase(Precision::Int8), testing::randomCase(2)})
      writer.writeTrainer(each);
}

} // namespace

int main(int argc, char **argv) try {
  if (argc < 4) {
    std::cerr << "usage: heddle-make-checks FOLDER GRAPHS|MODEL ISA...\n";
    return 2;
  }
  const CheckWriter writer = {.folder = argv[1], .isas = {argv + 3, argv + argc}};
  create_directories(writer.folder);
  if (fs::is_directory(argv[2]))
    for (const Precision precision : {Precision::F32, Precision::Int8, Precision::Int4})
      writer.writeModel(testing::folderCase(argv[2], precision));
  else
    writeTestModels(writer, std::stoi(argv[2]));
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-make-checks: " << error.what() << '\n';
  return 1;
}
