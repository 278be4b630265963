// heddle-listings DEFINITION int8|int4|int16|f32 FOLDER ISA...: writes the kernels' assembly as
// `heddle build --keep-ir` does. It links nothing, so it needs no target's runtime. The variable
// HEDDLE_TEST_TARGET stands for `--target`.
#include "compiler/driver/Compiler.h"
#include "frontend/load/LoadModel.h"

#include <iostream>

using namespace heddle;

int main(int argc, char **argv) try {
  if (argc < 5) {
    std::cerr << "usage: heddle-listings DEFINITION int8|int4|int16|f32 FOLDER ISA...\n";
    return 2;
  }
  LoadOptions load;
  load.seed = 1;
  load.resources = HEDDLE_RESOURCES;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  LoadedModel model = loadModel(context, argv[1], load);

  CompileOptions options;
  options.artifact = Artifact::Listings;
  const std::string_view precision = argv[2];
  if (precision == "f32" || precision == "int4")
    options.precision = precision == "f32" ? Precision::F32 : Precision::Int4;
  options.int16Training = precision == "int16";
  if (const char *target = std::getenv("HEDDLE_TEST_TARGET"))
    options.target = target;
  options.keepIr = argv[3];
  options.isas = {argv + 4, argv + argc};
  compile(model, options, {});
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-listings: " << error.what() << '\n';
  return 1;
}
