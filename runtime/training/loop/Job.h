#pragma once

#include "runtime/corpora/Corpus.h"
#include "runtime/training/Recipe.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace heddle::runtime {

/// What a trainer is asked to do.
struct Job {
  Corpus training;
  std::optional<Corpus> validation;
  /// These are only scored, at the end of the run.
  std::vector<Corpus> tests;
  /// The source's and the target's column in every corpus that has both sides in one file.
  std::vector<std::string> columns;
  /// The beam size for the scores at the end. With 0 it is that of the model's translator.
  int beamSize = 0;
  std::filesystem::path output;
  Recipe recipe;
};

} // namespace heddle::runtime
