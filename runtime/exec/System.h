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
/// Whether memory counts only once it is touched, so that a large and sparse buffer costs nothing.
constexpr bool reservesMemoryFreely = !isWebAssembly;

} // namespace heddle::runtime
