// heddle-run-checks FOLDER [NAME]: runs what heddle-make-checks wrote there, or the one check
// named, on a machine that needs neither LLVM nor Halide. Instruction sets that this machine lacks
// are named and left out.
#include "runtime/exec/Isa.h"
#include "tests/programs/CheckTraining.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

namespace fs = std::filesystem;
using namespace heddle;

int main(int argc, char **argv) try {
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: heddle-run-checks FOLDER [NAME]\n");
    return 2;
  }
  int passed = 0, failed = 0;
  for (fs::path path : std::set<fs::path>(fs::directory_iterator(argv[1]), {})) {
    if (path.extension() != ".cbor" || (argc == 3 && path.stem() != argv[2]))
      continue;
    const auto expected = nlohmann::json::from_cbor(std::ifstream(path, std::ios::binary));
    LoadedProgram loaded(path.replace_extension(".so"));
    for (const auto &variant :
         std::span(loaded.program().variants, loaded.program().variant_count)) {
      fmt::print("{} on {}: ", path.stem().string(), variant.isa);
      std::fflush(stdout);
      if (!runtime::isGpuIsa(variant.isa) && !runtime::cpuSupports(variant.isa)) {
        fmt::print("not on this CPU\n");
        continue;
      }
      const std::vector<std::string> failures =
          loaded.program().training != nullptr
              ? testing::check(loaded, variant.isa, expected.get<testing::ExpectedTraining>())
              : testing::check(loaded.open(variant.isa), expected.get<testing::Expectation>());
      fmt::print("{}\n", failures.empty() ? "ok" : "FAILED");
      for (const std::string &failure : failures)
        fmt::print("  {}\n", failure);
      (failures.empty() ? passed : failed)++;
    }
  }
  fmt::print("checks: {} passed, {} failed\n", passed, failed);
  return passed > 0 && failed == 0 ? 0 : 1;
} catch (const std::exception &error) {
  fmt::print(stderr, "heddle-run-checks: error: {}\n", error.what());
  return 1;
}
