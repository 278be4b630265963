// Finds the tokens that a model needs to write text like a given sample.
#pragma once

#include "frontend/load/LoadedModel.h"

#include <filesystem>

namespace heddle {

struct OutputTokens {
  /// In rising order.
  runtime::Sequence kept;
  /// About what share of the tokens in more text of the sample's kind are not among them.
  double missingShare = 0;
};

/// Keeps the target tokens of the lines in the file at `path`, those that spell any other word, and
/// those that control a search. Throws Error if the file is unreadable or has no text.
OutputTokens chooseOutputTokens(const LoadedModel &model, const std::filesystem::path &path);

} // namespace heddle
