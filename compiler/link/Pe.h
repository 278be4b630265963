#pragma once

#include "compiler/link/Link.h"

namespace heddle {

/// The linker for Windows.
std::unique_ptr<Linker> peLinker();

} // namespace heddle
