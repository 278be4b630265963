// What goes beside a native library, on any system.
#pragma once

#include "compiler/target/CompileOptions.h"

namespace heddle {

/// The function that returns the model, which runtime/api/library/Entry.cpp defines.
constexpr const char *libraryEntry = "heddle_library_model";
/// These words mark each text file that goes with a library as one that heddle wrote.
constexpr const char *librarySignature = "compiled by heddle";

/// All that is named after a library's file, such as dist/libt5-small.so.
struct LibraryNames {
  /// Throws Error if the file's name will not do.
  explicit LibraryNames(const std::filesystem::path &library);

  std::string stem;                ///< t5-small
  std::string symbol;              ///< t5_small_model
  std::filesystem::path header;    ///< dist/t5-small.h
  std::filesystem::path pkgConfig; ///< dist/t5-small.pc
};

/// The text of the library's header, which is the same for every system. Throws Error.
std::string headerFor(const LibraryNames &names, const CompileOptions &options);

/// Throws Error if there is something at `path`, unless it is a file that `isOurs` takes for one
/// that heddle wrote.
void checkReplaceable(const std::filesystem::path &path,
                      const std::function<bool(std::string_view bytes)> &isOurs);

/// The same for the library's header.
void checkHeaderReplaceable(const LibraryNames &names);

} // namespace heddle
