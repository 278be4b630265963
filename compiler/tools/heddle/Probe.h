#pragma once

#include "compiler/tools/heddle/Build.h"

namespace heddle {

/// Keeps in f32 the weights that would ruin the job's model in int8 or int4, or in int8 else the
/// whole model, and tells the user. Random weights have nothing to ruin, and are left alone. Throws
/// Error.
void avoidRoundingDamage(Build &job, Reporter &reporter);

/// Gives the job attention maps if its model can align words with them, so that markup needs no
/// stand-ins.
void chooseAlignment(Build &job);

} // namespace heddle
