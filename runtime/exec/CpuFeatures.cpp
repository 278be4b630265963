// What the processor can run.
#include "runtime/exec/Isa.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace heddle::runtime {
namespace {

bool hasAll(unsigned long bits, unsigned long wanted) { return (bits & wanted) == wanted; }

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
#else
  return isa == "neon" || (isa == "neondot" && hasAll(getauxval(AT_HWCAP), HWCAP_ASIMDDP));
#endif
}

} // namespace heddle::runtime
