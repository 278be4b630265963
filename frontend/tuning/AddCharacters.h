// Gives a pretrained model tokens for characters that its vocabulary lacks.
#pragma once

#include "frontend/load/LoadedModel.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace heddle {

/// Maps each character, in UTF-8, to the number of times that it occurs.
using Characters = std::map<std::string, int64_t>;

/// The characters of a corpus, as the tokenizer normalises them, that `model` lacks and that are
/// frequent enough to learn. If there are any, the missing letters of the target language are
/// added to them.
Characters charactersToAdd(const LoadedModel &model, const Characters &corpus);

/// The characters that were added to `model` for the run in `folder`.
Characters charactersAddedIn(const std::filesystem::path &folder, const LoadedModel &model);

/// Whether a model of a built-in family, loaded for training, can be given more tokens.
bool canAddCharacters(const LoadedModel &model);

/// Returns `model` with a new token for each character, numbered after all that it has. The origin
/// of the result records the old tokenizer, so that a trainer can score the old model too.
/// Throws Error.
LoadedModel withCharacters(const LoadedModel &model, const Characters &characters);

} // namespace heddle
