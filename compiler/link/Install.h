#pragma once

#include <filesystem>

namespace heddle {

/// Copies `file` to `output`, which until then stays as it was. Throws Error.
void install(const std::filesystem::path &file, const std::filesystem::path &output);

} // namespace heddle
