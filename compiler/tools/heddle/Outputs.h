// Guards what a command writes. No command replaces heddle itself, a file that it reads, or a file
// that the user did not name and heddle did not write. Each check throws Error.
#pragma once

#include "compiler/tools/heddle/Commands.h"

namespace heddle {

/// Checks that `output` can be written, now rather than after minutes of work.
void checkOutput(const std::filesystem::path &output, const BuildFlags &flags);

/// Checks that `output` is no part of heddle, and none of the `inputs` that the model was read
/// from.
void checkIsNoInput(const std::filesystem::path &output,
                    const std::vector<std::filesystem::path> &inputs);

/// Checks that `--keep-ir` would replace nothing in `folder` but what an earlier one left there.
void checkIrFolder(const std::filesystem::path &folder);

/// Writes a command's result to standard output.
void printResult(std::string_view text);

} // namespace heddle
