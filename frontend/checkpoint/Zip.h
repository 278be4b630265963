#pragma once

#include <map>
#include <string_view>

namespace heddle {

/// The contents of each file in a zip archive, by name, where they lie in it. Throws Error if it is
/// corrupt, or if a file is compressed.
std::map<std::string_view, std::string_view> storedZipEntries(std::string_view archive);

} // namespace heddle
