// Reads the files that a user gives a translator besides its text. Each function throws Error.
#pragma once

#include "runtime/text/Glossary.h"
#include "runtime/text/Memory.h"

#include <filesystem>

namespace heddle::runtime {

/// A table of terms, or a list of terms to keep. `pair` is such as "en-de", or empty.
Glossary readGlossary(const std::filesystem::path &path, const std::string &pair);

/// Adds the entries of a catalogue, or of any other corpus that is one file.
void readMemory(const std::filesystem::path &path, const std::string &pair, Memory &memory);

} // namespace heddle::runtime
