#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace heddle {

/// Ends the name that a file has while it is written. Only a killed process leaves one behind.
/// It names heddle, so that a file with such a name can be taken for heddle's own.
constexpr std::string_view partialSuffix = ".heddle-partial";

/// Replaces `path` with `pieces`, end to end. Whatever happens, a power cut included, `path` is
/// either as it was or complete. Only one process may write a path at a time. Throws Error.
void writeAtomically(const std::filesystem::path &path, std::span<const std::string_view> pieces);

inline void writeAtomically(const std::filesystem::path &path, std::string_view bytes) {
  writeAtomically(path, std::span(&bytes, 1));
}

/// Adds to the end of a file, which is made if need be. A failure may leave a part of `bytes`
/// there. Throws Error.
void appendToFile(const std::filesystem::path &path, std::string_view bytes);

} // namespace heddle
