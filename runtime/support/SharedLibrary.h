#pragma once

#include <filesystem>
#include <memory>

namespace heddle::runtime {

/// The address of `name` in the shared library `path`, which stays loaded while a copy of the
/// result lives. Throws Error.
std::shared_ptr<const void> loadSymbol(const std::filesystem::path &path, const char *name);

} // namespace heddle::runtime
