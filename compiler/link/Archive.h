#pragma once

#include <filesystem>
#include <string_view>

namespace heddle {

/// Writes a static library of the relocatable `object`, whose only global definition is `entry`,
/// renamed to `exported`. So it clashes with nothing else in a program, though it holds the same
/// runtime as other models and a C++ library of its own. Throws Error.
void writeSealedArchive(const std::filesystem::path &object, std::string_view entry,
                        std::string_view exported, const std::filesystem::path &archive);

} // namespace heddle
