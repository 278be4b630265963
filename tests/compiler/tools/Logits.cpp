// heddle-logits MODEL OUT [PAIR]: the compiled f32 forward pass, for comparison with other engines.
// Reads lines of "source ids<TAB>target ids", and writes float[all target tokens][vocabulary].
#include "frontend/load/LoadModel.h"
#include "runtime/support/Scratch.h"
#include "tests/compiler/SeededModel.h"

#include <iostream>
#include <iterator>
#include <sstream>

using namespace heddle;
using runtime::Sequence;

static Sequence parse(const std::string &ids) {
  std::istringstream stream(ids);
  return {std::istream_iterator<runtime::Token>(stream), {}};
}

int main(int argc, char **argv) try {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: heddle-logits MODEL OUT [PAIR]\n";
    return 2;
  }
  std::vector<Sequence> sources, targets;
  for (std::string source, target; getline(std::cin, source, '\t') && getline(std::cin, target);) {
    sources.push_back(parse(source));
    targets.push_back(parse(target));
  }

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  LoadOptions options;
  options.pair = argc == 4 ? argv[3] : "";
  LoadedModel model = loadModel(context, argv[1], options);
  const Scratch scratch;
  const auto path = scratch.file("program.so");
  testing::compileProgram(model, Precision::F32, {testing::runnableIsas().front()},
                          /*checked=*/false, path);
  LoadedProgram program(path);
  const std::vector<float> logits = runtime::Runner(program.open({})).forward(sources, targets);
  writeFile(argv[2],
            {reinterpret_cast<const char *>(logits.data()), logits.size() * sizeof(float)});
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-logits: " << error.what() << '\n';
  return 1;
}
