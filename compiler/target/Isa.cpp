#include "compiler/target/Isa.h"

#include "compiler/target/Platform.h"
#include "runtime/exec/Isa.h"
#include "runtime/support/Error.h"

#include <array>

namespace heddle {
namespace {

/// Fastest first.
constexpr std::array isas = {
    Isa{.name = "avx512vnni",
        .halideTarget = "x86-64-linux-avx512_zen4",
        .cpu = "x86-64-v4",
        .features = "+avx512vnni",
        .lanes = 16,
        .registers = 32,
        .byteProduct = ByteProduct::Quads},
    // Halide names vpdpbusd only for Zen 4. Without AVX-512, LLVM gives it the VEX encoding.
    Isa{.name = "avxvnni",
        .halideTarget = "x86-64-linux-avx512_zen4",
        .cpu = "x86-64-v3",
        .features = "+avxvnni",
        .lanes = 8,
        .registers = 16,
        .byteProduct = ByteProduct::Quads},
    Isa{.name = "avx2",
        .halideTarget = "x86-64-linux-sse41-avx-f16c-fma-avx2",
        .cpu = "x86-64-v3",
        .features = "",
        .lanes = 8,
        .registers = 16,
        .byteProduct = ByteProduct::Pairs},
    Isa{.name = "sse2",
        .halideTarget = "x86-64-linux",
        .cpu = "x86-64",
        .features = "",
        .lanes = 4,
        .registers = 16,
        .byteProduct = ByteProduct::Widened},
    Isa{.name = "neondot",
        .architecture = Architecture::AArch64,
        .halideTarget = "arm-64-linux-arm_dot_prod",
        .cpu = "generic",
        .features = "+neon,+dotprod",
        .lanes = 4,
        .registers = 32,
        .byteProduct = ByteProduct::SignedQuads},
    Isa{.name = "neon",
        .architecture = Architecture::AArch64,
        .halideTarget = "arm-64-linux",
        .cpu = "generic",
        .features = "+neon",
        .lanes = 4,
        .registers = 32,
        .byteProduct = ByteProduct::SignedPairs},
    // An engine may take the second operand of the relaxed dot product as unsigned, as on x86, or
    // as signed, as on ARM. The registers are those of the x86 processors that engines compile for.
    Isa{.name = "relaxedudot",
        .architecture = Architecture::Wasm,
        .halideTarget = "wasm-32-wasmrt-wasm_simd128",
        .cpu = "mvp",
        .features = "+bulk-memory,+nontrapping-fptoint,+sign-ext,+simd128,+relaxed-simd",
        .lanes = 4,
        .registers = 16,
        .byteProduct = ByteProduct::Quads},
    Isa{.name = "relaxedsdot",
        .architecture = Architecture::Wasm,
        .halideTarget = "wasm-32-wasmrt-wasm_simd128",
        .cpu = "mvp",
        .features = "+bulk-memory,+nontrapping-fptoint,+sign-ext,+simd128,+relaxed-simd",
        .lanes = 4,
        .registers = 16,
        .byteProduct = ByteProduct::SignedQuads},
    Isa{.name = "simd128",
        .architecture = Architecture::Wasm,
        .halideTarget = "wasm-32-wasmrt-wasm_simd128",
        .cpu = "mvp",
        .features = "+bulk-memory,+nontrapping-fptoint,+sign-ext,+simd128",
        .lanes = 4,
        .registers = 16,
        .byteProduct = ByteProduct::Halves},
    Isa{.name = "cuda",
        .processor = Processor::Gpu,
        .halideTarget = "x86-64-linux-cuda-cuda_capability_75",
        .cpu = "x86-64",
        .features = "",
        .lanes = 4,
        .registers = 255,
        .byteProduct = ByteProduct::Quads},
    Isa{.name = "opencl",
        .processor = Processor::Gpu,
        .halideTarget = "x86-64-linux-opencl",
        .cpu = "x86-64",
        .features = "",
        .lanes = 4,
        .registers = 255,
        .byteProduct = ByteProduct::Widened},
};

} // namespace

const Isa &isaNamed(std::string_view name) {
  for (const Isa &isa : isas)
    if (isa.name == name)
      return isa;
  throw Error("there is no instruction set named '{}'", name);
}

std::vector<std::string> isasFor(std::string_view target, std::string_view device) {
  const Platform &platform = platformNamed(target);
  if (!platform.isHost() && device != "cpu")
    throw Error("--target {} has only --device cpu", target);
  std::vector<std::string> names;
  for (const Isa &isa : isas) {
    const bool suits = isa.architecture == platform.architecture &&
                       (target != "native" || (names.empty() && runtime::cpuSupports(isa.name)));
    if (isa.isGpu() ? device == isa.name : device == "cpu" && suits)
      names.emplace_back(isa.name);
  }
  if (names.empty())
    throw Error("--device {}: the devices are cpu, cuda and opencl", device);
  return names;
}

} // namespace heddle
