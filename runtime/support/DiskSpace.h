#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Rounds a size for people to read: "12 bytes" or "61.5 MB".
std::string inBytes(std::uint64_t size);

/// Throws Error if the disk that has `folder`, or would have it, lacks `size` free bytes for
/// `what`.
void requireRoom(const std::filesystem::path &folder, std::uint64_t size, std::string_view what);

} // namespace heddle::runtime
