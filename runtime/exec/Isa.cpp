#include "runtime/exec/Isa.h"

#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <vector>

namespace heddle::runtime {
namespace {

constexpr auto knownIsas =
    std::to_array<std::string_view>({"sse2", "avx2", "avxvnni", "avx512vnni", "neon", "neondot",
                                     "simd128", "relaxedudot", "relaxedsdot"});

} // namespace

bool isGpuIsa(std::string_view isa) { return isa == "cuda" || isa == "opencl"; }

std::string_view forcedIsa() {
  const char *name = std::getenv("HEDDLE_ISA");
  return name != nullptr ? name : "";
}

const heddle_variant &chooseVariant(const heddle_program &program, std::string_view forced) {
  if (program.version != HEDDLE_PROGRAM_VERSION)
    throw Error("the model was compiled for version {} of the runtime, and this is version {}",
                program.version, int{HEDDLE_PROGRAM_VERSION});

  std::vector<std::string_view> compiled;
  for (const heddle_variant &variant : std::span(program.variants, program.variant_count)) {
    if ((forced.empty() || forced == variant.isa) &&
        (isGpuIsa(variant.isa) || cpuSupports(variant.isa)))
      return variant;
    compiled.emplace_back(variant.isa);
  }

  if (forced.empty())
    throw Error("this CPU runs none of the instruction sets that the model was compiled for: {}",
                fmt::join(compiled, ", "));
  if (std::ranges::count(compiled, forced) != 0)
    throw Error("HEDDLE_ISA is {}, which this CPU does not support", forced);
  if (std::ranges::count(knownIsas, forced) != 0 || isGpuIsa(forced))
    throw Error("HEDDLE_ISA is {}, but the model was compiled only for {}", forced,
                fmt::join(compiled, ", "));
  throw Error("HEDDLE_ISA is '{}', which is not an instruction set; the model has {}", forced,
              fmt::join(compiled, ", "));
}

} // namespace heddle::runtime
