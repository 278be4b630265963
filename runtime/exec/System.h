// What the rest of the runtime must know of its system, so that it needs no conditions of the
// preprocessor.
#pragma once

namespace heddle::runtime {

#ifdef __wasm__
constexpr bool isWebAssembly = true;
#else
constexpr bool isWebAssembly = false;
#endif

/// Whether a Thread can start. If not, a call does all of its work itself.
constexpr bool hasThreads = !isWebAssembly;

} // namespace heddle::runtime
