// Makes a native library of a model's objects.
#pragma once

#include "compiler/link/Payload.h"
#include "compiler/target/CompileOptions.h"
#include "runtime/support/Scratch.h"

namespace heddle {

/// All that is named after a library's file, such as dist/libt5-small.so.
struct LibraryNames {
  /// Throws Error if the file's name will not do.
  explicit LibraryNames(const std::filesystem::path &library);

  std::string stem;                ///< t5-small
  std::string symbol;              ///< t5_small_model
  std::filesystem::path header;    ///< dist/t5-small.h
  std::filesystem::path pkgConfig; ///< dist/t5-small.pc
};

/// Throws Error if the library `output` cannot be named so, or if what goes beside it would replace
/// a file that heddle did not write.
void checkLibraryOutput(const std::filesystem::path &output);

/// Writes the shared or static library `output`, and its header and pkg-config file. Throws Error.
void writeLibrary(const std::vector<std::filesystem::path> &objects, const CompileOptions &options,
                  const Scratch &scratch, const WeightSource &weights,
                  const std::filesystem::path &output);

} // namespace heddle
