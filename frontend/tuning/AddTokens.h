// Adds tokens to a tokenizer's files, so that heddle and transformers both read them.
#pragma once

#include "frontend/load/TrainedFolder.h"

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

/// M2M100's tokenizer can take no more, as its language tags are numbered from the size of its
/// vocabulary.
bool canAddTokens(const FolderFiles &files);

/// Numbers `tokens` from each side's number of rows on, so that no row changes its meaning. Throws
/// Error if the files already go beyond that.
void addTokens(FolderFiles &files, const std::vector<std::string> &tokens, int64_t sourceRows,
               int64_t targetRows);

} // namespace heddle
