#pragma once

#include "runtime/session/Session.h"
#include "runtime/tools/translator/Records.h"
#include "runtime/tools/translator/ResultWriter.h"

/// What a translator can be asked to do with its input. Both throw Error if the whole run fails.
namespace heddle::runtime {

/// `picture`, unless it is null, gets the attention maps.
void translateLines(Session &session, InputLines &input, const TranslateOptions &options,
                    Format format, ResultWriter &writer, Output *picture);

/// Rates each line of `translations` against the same line of `input`.
void scoreLines(Session &session, InputLines &input, InputLines &translations,
                std::string_view pair, Format format, ResultWriter &writer);

} // namespace heddle::runtime
