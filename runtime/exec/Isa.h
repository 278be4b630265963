#pragma once

#include "runtime/Program.h"

#include <string_view>

namespace heddle::runtime {

/// Whether this CPU, and the system that has to save its registers, can run code for `isa`:
///
///     sse2        any x86-64
///     avx2        x86-64-v3
///     avxvnni     x86-64-v3 and AVX-VNNI
///     avx512vnni  x86-64-v3 and AVX-512 F, CD, BW, DQ, VL and VNNI
///     neon        any AArch64
///     neondot     AArch64 and its dot-product extension
///     simd128     WebAssembly with SIMD
///     relaxedudot also the relaxed dot product, if that takes its second operand as unsigned
///     relaxedsdot the same, if it takes it as signed
bool cpuSupports(std::string_view isa);

/// Whether `isa` is cuda or opencl.
bool isGpuIsa(std::string_view isa);

/// The instruction set that HEDDLE_ISA names, or nothing.
std::string_view forcedIsa();

/// The variant for `forced`, or if that is empty the fastest that this CPU runs. A GPU's is taken
/// on trust until its device is opened. Throws Error.
const heddle_variant &chooseVariant(const heddle_program &program,
                                    std::string_view forced = forcedIsa());

} // namespace heddle::runtime
