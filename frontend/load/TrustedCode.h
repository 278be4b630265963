// A model folder may hold its own definition, and loading it runs that C++. This remembers which
// definitions a user has chosen to run, so that a folder which holds one of them needs no consent.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// A source file as it was when its hash was checked.
struct SourceText {
  /// Relative to the folder of the definition, and never outside it.
  std::filesystem::path place;
  std::string text;
};

/// Records the hashes of `sources`, a definition and then its headers, in the folder `records`. A
/// definition with a header outside its own folder is passed over, as no model folder can hold it.
/// Throws Error.
void rememberDefinition(const std::filesystem::path &records,
                        const std::vector<std::filesystem::path> &sources);

/// The text of `source` and then that of its headers, if all are as one of the `records` has them.
/// It starts no compiler to find out.
std::optional<std::vector<SourceText>> recallDefinition(const std::filesystem::path &records,
                                                        const std::filesystem::path &source);

} // namespace heddle
