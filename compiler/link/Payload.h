// The data that a program carries beside its code: its weights, its tokenizer and so on. All of it
// is read-only, and so is mapped from the file and shared between processes.
#pragma once

#include "compiler/link/Link.h"

#include <string>
#include <string_view>

namespace heddle {

constexpr std::string_view weightsSymbol = "heddle_weights";

/// The object file that defines a symbol for each piece of data.
class PayloadObject {
public:
  PayloadObject(const Platform &platform, const Isa &isa, const Scratch &scratch)
      : platform(platform), isa(isa), scratch(scratch) {}

  /// Returns the symbol of a copy of `bytes`. Throws Error.
  std::string add(std::string_view name, std::string_view bytes);
  /// Returns the symbol of the weights. Every program calls this once. Throws Error if they are too
  /// large for the platform.
  std::string reserveWeights(int64_t size);
  /// Writes the object, and returns its path. Throws Error.
  [[nodiscard]] std::filesystem::path emit() const;

private:
  const Platform &platform;
  const Isa &isa;
  const Scratch &scratch;
  std::string assembly;
};

} // namespace heddle
