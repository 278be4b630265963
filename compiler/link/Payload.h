// The data that a program carries beside its code: its weights, its tokenizer and so on. All of it
// is read-only, and so is mapped from the file and shared between processes.
//
// The weights are too large to pass through the assembler and the linker. Those see only a section
// of the right size that takes no room in the file, as .bss does. `installWithWeights` then moves
// that section to the end of the linked file, and has the weights written there.
#pragma once

#include "compiler/target/Isa.h"
#include "runtime/support/Scratch.h"

#include <functional>
#include <string>
#include <string_view>

namespace heddle {

/// The object file that defines a symbol for each piece of data.
class PayloadObject {
public:
  PayloadObject(const Isa &isa, const Scratch &scratch) : isa(isa), scratch(scratch) {}

  /// Returns the symbol of a copy of `bytes`. Throws Error.
  std::string add(std::string_view name, std::string_view bytes);
  /// Returns the symbol of the weights. Every program calls this once.
  std::string reserveWeights(int64_t size);
  /// Writes the object, and returns its path. Throws Error.
  [[nodiscard]] std::filesystem::path emit() const;

private:
  const Isa &isa;
  const Scratch &scratch;
  std::string assembly;
};

/// The linker script that puts the weights after all else, in a segment of their own. However large
/// they are, they then come between no code and the data that it reaches by 32-bit offsets.
std::string weightsLinkerScript(Architecture architecture);

/// Takes the bytes at an offset into the weights. Several threads may call it at once.
using WeightWriter = std::function<void(int64_t offset, std::string_view bytes)>;
/// Passes the weights to a writer. What it leaves out is zeros.
using WeightSource = std::function<void(const WeightWriter &)>;

/// Writes `output` as `linked` with its weights. `linked` is an executable, a shared library or an
/// archive of one object. Throws Error, and then leaves `output` as it was.
void installWithWeights(const std::filesystem::path &linked, Architecture architecture,
                        const WeightSource &weights, const std::filesystem::path &output);

} // namespace heddle
