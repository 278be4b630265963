// The instruction sets that heddle compiles for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// How an instruction set multiplies bytes and adds the products.
enum class ByteProduct : std::uint8_t {
  Widened,     ///< As 16-bit numbers, in pairs.
  Pairs,       ///< Unsigned by signed, in pairs that saturate at 16 bits.
  Quads,       ///< Unsigned by signed, four at a time, onto a 32-bit sum.
  SignedPairs, ///< Signed by signed, onto a 16-bit sum that has room for two.
  SignedQuads, ///< Signed by signed, four at a time, onto a 32-bit sum.
  Halves,      ///< As 16-bit numbers, each pair of a group onto a 32-bit sum of its own.
};

enum class Processor : std::uint8_t { Cpu, Gpu };

/// A family of processors, whose instruction sets can share one program.
enum class Architecture : std::uint8_t { X86, AArch64, Wasm };

struct Isa {
  /// As in `HEDDLE_ISA`.
  std::string_view name;
  Processor processor = Processor::Cpu;
  Architecture architecture = Architecture::X86;
  /// Decides which instructions Halide may name. Its targets bundle features that real processors
  /// have apart, so the machine code is generated for `cpu` and `features` instead. For a GPU
  /// that is the code that launches its kernels.
  std::string_view halideTarget;
  std::string_view cpu, features;
  /// 32-bit lanes in a vector register, and the number of those registers.
  int lanes, registers;
  ByteProduct byteProduct;

  [[nodiscard]] constexpr bool isGpu() const { return processor == Processor::Gpu; }
  [[nodiscard]] constexpr bool isWasm() const { return architecture == Architecture::Wasm; }

  /// Whether one instruction multiplies a group of integers and adds the products to a sum.
  [[nodiscard]] constexpr bool hasDotProduct() const {
    return byteProduct == ByteProduct::Quads || byteProduct == ByteProduct::SignedQuads;
  }
};

/// Throws Error if there is none of that name.
const Isa &isaNamed(std::string_view name);

/// What `--target` and `--device` stand for, fastest first. Throws Error for unknown ones.
std::vector<std::string> isasFor(std::string_view target, std::string_view device);

} // namespace heddle
