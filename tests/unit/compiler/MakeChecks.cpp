// heddle-make-checks FOLDER GRAPHS ISA...: compiles the test models and that many random graphs,
// and writes each with what the reference interpreter expects of it, for heddle-run-checks.
#include "compiler/codegen/Scratch.h"
#include "tests/unit/compiler/Cases.h"

#include <iostream>

using namespace heddle;

int main(int argc, char **argv) try {
  if (argc < 4) {
    std::cerr << "usage: heddle-make-checks FOLDER GRAPHS ISA...\n";
    return 2;
  }
  std::vector<testing::Case> cases = {testing::extremesCase()};
  for (const Precision precision : {Precision::F32, Precision::Int8}) {
    cases.push_back(testing::paperCase(precision));
    cases.push_back(testing::feedForwardCase(precision));
  }
  for (int seed = 0; seed < std::stoi(argv[2]); seed++)
    cases.push_back(testing::randomCase(seed));

  const std::filesystem::path folder = argv[1];
  create_directories(folder);
  for (const testing::Case &each : cases) {
    LoadedModel model = each.subject->model();
    testing::compileProgram(model, each.precision, {argv + 3, argv + argc}, /*checked=*/false,
                            folder / (each.name + ".so"));
    writeFile(folder / (each.name + ".json"), nlohmann::json(each.expectation()).dump());
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-make-checks: " << error.what() << '\n';
  return 1;
}
