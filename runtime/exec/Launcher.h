#pragma once

#include "runtime/Program.h"

#include <functional>
#include <string>

namespace heddle::runtime {

using Launcher = std::function<void(const heddle_launch &)>;

/// Calls a GPU program's function, and gives `launcher` each of its launches that is not empty.
/// What `launcher` throws is carried round the generated code, which cannot be unwound.
void forEachLaunch(heddle_function function, const heddle_call &call, const Launcher &launcher);

/// The kernel and its sizes, for a message.
std::string describe(const heddle_launch &launch);

} // namespace heddle::runtime
