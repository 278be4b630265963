#include "runtime/exec/Isa.h"

#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <vector>

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__wasm__)
/// 1 if this engine takes the relaxed dot product's second operand as unsigned, -1 if as signed,
/// and 0 if the script has erased the kernels that have it.
__attribute__((import_module("heddle"), import_name("relaxed_dot_sign"))) int relaxedDotSign();
#else
#include <sys/auxv.h>
#endif

namespace heddle::runtime {
namespace {

constexpr auto knownIsas =
    std::to_array<std::string_view>({"sse2", "avx2", "avxvnni", "avx512vnni", "neon", "neondot",
                                     "simd128", "relaxedudot", "relaxedsdot"});

[[maybe_unused]] bool hasAll(unsigned long bits, unsigned long wanted) {
  return (bits & wanted) == wanted;
}

#ifdef __x86_64__
struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// All zero for a leaf that the CPU does not have.
Registers cpuid(unsigned leaf, unsigned subleaf = 0) {
  Registers r;
  __get_cpuid_count(leaf, subleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
  return r;
}

bool systemSaves(unsigned state) {
  if (!hasAll(cpuid(1).ecx, bit_OSXSAVE))
    return false;
  Registers r;
  asm volatile("xgetbv" : "=a"(r.eax), "=d"(r.edx) : "c"(0));
  return hasAll(r.eax, state);
}

bool hasV3() {
  constexpr unsigned v2 =
      bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B;
  constexpr unsigned ymmState = 0x06;
  return hasAll(cpuid(1).ecx, v2 | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) &&
         hasAll(cpuid(7).ebx, bit_AVX2 | bit_BMI | bit_BMI2) &&
         hasAll(cpuid(0x80000001).ecx, bit_LAHF_LM | bit_LZCNT) && systemSaves(ymmState);
}

bool hasAvxVnni() { return cpuid(7).eax >= 1 && hasAll(cpuid(7, 1).eax, bit_AVXVNNI); }

bool hasAvx512Vnni() {
  constexpr unsigned v4 = bit_AVX512F | bit_AVX512CD | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
  constexpr unsigned maskAndZmmState = 0xe0;
  const Registers r = cpuid(7);
  return hasAll(r.ebx, v4) && hasAll(r.ecx, bit_AVX512VNNI) && systemSaves(maskAndZmmState);
}
#endif

} // namespace

bool cpuSupports(std::string_view isa) {
#ifdef __x86_64__
  return isa == "sse2" || (isa == "avx2" && hasV3()) ||
         (isa == "avxvnni" && hasV3() && hasAvxVnni()) ||
         (isa == "avx512vnni" && hasV3() && hasAvx512Vnni());
#elif defined(__wasm__)
  return isa == "simd128" || (isa == "relaxedudot" && relaxedDotSign() > 0) ||
         (isa == "relaxedsdot" && relaxedDotSign() < 0);
#else
  return isa == "neon" || (isa == "neondot" && hasAll(getauxval(AT_HWCAP), HWCAP_ASIMDDP));
#endif
}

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
