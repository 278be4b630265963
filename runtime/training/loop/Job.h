#pragma once

#include "runtime/training/Recipe.h"
#include "runtime/training/data/Corpus.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace heddle::runtime {

/// What a trainer is asked to do.
struct Job {
  Corpus training;
  std::optional<Corpus> validation;
  /// Without `validation`: how many training pairs take its place. By default it suits the corpus.
  std::optional<std::int64_t> holdOut;
  /// See Sides.
  bool skipsHeaders = true;
  /// Only scored, at the end.
  std::vector<Corpus> tests;
  /// As in Sides, for all of the corpora.
  std::vector<std::string> columns;
  /// Of the translations that are scored at the end. With 0 it is that of the model's translator.
  int beamSize = 0;
  std::filesystem::path output;
  Recipe recipe;
};

} // namespace heddle::runtime
