// Where the weights lie in an ELF file. The assembler and the linker see only a section of the
// right size that takes no room in the file, as .bss does. `installWithWeights` then moves that
// section to the end of the linked file, and has the weights written there.
#pragma once

#include "compiler/link/Link.h"

namespace heddle {

/// The assembly that opens a section of `type`, with `symbol` at its start.
std::string openElfSection(std::string_view symbol, std::string_view type,
                           Architecture architecture);

/// The linker script that puts the weights after all else, in a segment of their own. However large
/// they are, they then come between no code and the data that it reaches by 32-bit offsets.
std::string weightsLinkerScript(Architecture architecture);

/// Writes `output` as `linked` with its weights. `linked` is an executable, a shared library or an
/// archive of one object. Throws Error, and then leaves `output` as it was.
void installWithWeights(const std::filesystem::path &linked, Architecture architecture,
                        const WeightSource &weights, const std::filesystem::path &output);

} // namespace heddle
