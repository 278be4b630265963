#pragma once

#include "compiler/link/Link.h"

namespace heddle {

/// The linker for Linux.
std::unique_ptr<Linker> elfLinker(Architecture architecture);

} // namespace heddle
