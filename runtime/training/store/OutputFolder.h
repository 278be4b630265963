#pragma once

#include "runtime/support/AtomicFile.h"
#include "runtime/training/data/Dataset.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Writes the folder, of a model or of an adapter, that a run leaves for `heddle build`. Failures
/// throw Error.
class OutputFolder {
public:
  /// Makes the folder if need be, and keeps other trainers out of it for as long as this lives.
  OutputFolder(const std::filesystem::path &path, const heddle_program &program);

  /// Throws if starting a run here would overwrite anything.
  void checkVacant() const;
  /// Throws if going on with the run that is here would overwrite a file that it did not write, or
  /// that has been edited since.
  void checkOwnFiles() const;
  /// Throws if the run that is here gave an option of its model another value. Comparing shapes is
  /// not enough: with another number of heads, the weights would fit and still be wrong. The same
  /// goes for the base of an adapter, which no checkpoint holds.
  void checkSameOptions() const;
  [[nodiscard]] bool hasWeights() const;
  /// Those of the model's files, weights aside, that are there and differ from this trainer's.
  [[nodiscard]] std::vector<std::string> differingFiles() const;

  /// Writes the model's files other than the weights, and lists them in the manifest as the run's
  /// own. A file that was there before a new run, with the right contents, stays the user's.
  void writeModelFiles(bool isNewRun) const;
  /// Writes the learner's weights as the model's.
  void writeWeights(const Learner &learner) const;
  /// Says where the pairs are in their corpus, so that their scores can be checked with other
  /// tools. People publish these folders, so it stores none of their text.
  void recordHeldOut(const Dataset &data) const;
  /// Writes the scores of the weights that are in the folder.
  void recordScores(std::string_view json) const;
  /// Removes them, as they no longer hold once the run goes on.
  void forgetScores() const;

private:
  std::filesystem::path path;
  FolderLock lock;
  bool isAdapter;
  std::map<std::string, std::string> files;
};

} // namespace heddle::runtime
