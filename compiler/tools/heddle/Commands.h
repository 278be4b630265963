// heddle's commands, apart from how they are spelled. Each throws Error if it fails.
#pragma once

#include "compiler/tools/heddle/Reporter.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// The flags that say what to compile, and how.
struct BuildFlags {
  std::string model, pair, weights, keepIr;
  std::string precision = "int8", target = "portable", device = "cpu";
  std::string emit = "translator";
  std::map<std::string, std::string> overrides;
  std::optional<uint64_t> seed;
};

/// Compiles what `flags.emit` names.
void build(const BuildFlags &flags, const std::filesystem::path &output, Reporter &reporter);

/// Compiles a translator unless the cache has it, and becomes it.
[[noreturn]] void translate(const BuildFlags &flags, std::vector<std::string> arguments,
                            Reporter &reporter);

} // namespace heddle
