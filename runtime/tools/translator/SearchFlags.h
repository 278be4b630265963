// The translator's flags for what may be generated, and for sampling.
#pragma once

#include "runtime/tools/translator/Options.h"

#include <CLI/CLI.hpp>

namespace heddle::runtime {

void addSearchFlags(CLI::App &app, TranslatorOptions &options);

} // namespace heddle::runtime
