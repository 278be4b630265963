// A model as a Python wheel: its shared library, and the package in runtime/python that calls it.
#pragma once

#include "compiler/wheel/WheelName.h"

#include <vector>

namespace heddle {

/// The name that the library must be built under, as the package loads it and its symbol by that.
constexpr const char *wheelLibraryName = "libtranslator.so";

struct WheelContents {
  std::filesystem::path library;
  /// The folder with heddle's link inputs.
  std::filesystem::path resources;
  /// Lines of "name: value" that describe the model.
  std::string about;
  /// The licence that the model's card names, if any.
  std::string licence;
  /// Where the model's own LICENSE and NOTICE files may be. It need not exist.
  std::filesystem::path modelFolder;
};

/// The tag of a wheel that holds `library`, such as py3-none-manylinux_2_34_x86_64. It follows the
/// file's architecture, and the newest version of glibc that it asks for. Throws Error.
std::string wheelTagFor(const std::filesystem::path &library);

/// Writes `name.file(tag)`. Throws Error, and then leaves that file as it was.
void writeWheel(const WheelName &name, std::string_view tag, const WheelContents &contents);

} // namespace heddle
