// The kinds of machine and operating system that heddle links for.
#pragma once

#include "compiler/target/CompileOptions.h"
#include "compiler/target/Isa.h"

#include <limits>

namespace heddle {

/// Each has a Linker in compiler/link.
enum class ObjectFormat : std::uint8_t { Elf, Pe, Wasm };

struct Platform {
  /// As in `--target`, and the folder of its runtime among heddle's resources. It is empty for the
  /// platform that heddle runs on, whose targets are `portable` and `native`.
  std::string_view name;
  Architecture architecture;
  std::string_view triple;
  ObjectFormat format;
  /// What `--emit` can make for it.
  std::vector<Artifact> artifacts;
  /// The most bytes of weights that a program holds, and the reason.
  uint64_t sizeLimit = std::numeric_limits<uint64_t>::max();
  std::string_view sizeLimitCause = {};
  /// What `scripts/setup` and `scripts/build` call it.
  std::string_view setupName = {};

  /// Whether heddle can run what it builds for this platform. No other has GPUs.
  [[nodiscard]] bool isHost() const { return name.empty(); }

  /// Each throws Error, which says what to do instead.
  void checkArtifact(Artifact artifact) const;
  void checkSize(uint64_t bytesOfWeights) const;
};

/// The values of `--target`.
std::vector<std::string> targetNames();

/// Throws Error if there is no such `--target`.
const Platform &platformNamed(std::string_view target);

/// The platform of `options.target`, or without one, the first that has `isa`.
const Platform &platformOf(const CompileOptions &options, const Isa &isa);
/// The same for `options.isas`, which are of one architecture.
const Platform &platformOf(const CompileOptions &options);

} // namespace heddle
