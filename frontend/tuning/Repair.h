// Gives a pretrained model tokens for characters that its vocabulary lacks.
#pragma once

#include "frontend/load/LoadedModel.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace heddle {

/// How often each occurs, by its UTF-8.
using Characters = std::map<std::string, int64_t>;

/// Those of a corpus's characters, as the tokenizer normalises them, that `model` lacks and that
/// are frequent enough to learn. With any come the letters that it lacks of its target language.
Characters charactersToAdd(const LoadedModel &model, const Characters &corpus);

/// Those that were added to `model` for the run in `folder`.
Characters charactersAddedIn(const std::filesystem::path &folder, const LoadedModel &model);

/// Whether a model of a built-in family, loaded for training, can be given more tokens.
bool canAddCharacters(const LoadedModel &model);

/// Such a model with a token more for each character, after all that it has. Its
/// origin says what it was. Throws Error.
LoadedModel withCharacters(const LoadedModel &model, const Characters &characters);

} // namespace heddle
