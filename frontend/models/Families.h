// The built-in definitions.
#pragma once

#include <heddle/model.h>

#include <string_view>

namespace heddle {

/// The definition for a `model_type` of config.json. Throws Error, which lists the known ones.
Definition findFamily(std::string_view modelType);

} // namespace heddle
