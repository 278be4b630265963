// Hashes, in lower-case hexadecimal. They come from libcrypto, as LLVM's SHA-256 is wrong for
// 512 MiB or more.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

std::string sha256(std::string_view bytes);

/// The SHA-1 by which Git names a file that holds `bytes`.
std::string gitBlobHash(std::string_view bytes);

} // namespace heddle
