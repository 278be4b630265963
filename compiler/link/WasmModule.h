#pragma once

#include "compiler/link/Link.h"

namespace heddle {

/// The linker for WebAssembly. For -o NAME.mjs it writes that script, NAME.d.mts and NAME.wasm.
std::unique_ptr<Linker> wasmLinker();

} // namespace heddle
