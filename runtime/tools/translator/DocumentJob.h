#pragma once

#include "runtime/session/Documents.h"
#include "runtime/tools/translator/Options.h"

namespace heddle::runtime {

/// Translates the input as one document. Returns whether that went well enough; after an error, the
/// output is as it was.
bool translateFile(Session &session, const std::string &name, const TranslatorOptions &options);

} // namespace heddle::runtime
