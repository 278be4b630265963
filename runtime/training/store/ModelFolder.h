#pragma once

#include "runtime/support/FileDescriptor.h"
#include "runtime/training/data/Dataset.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle::runtime {

/// The folder that training leaves for `heddle build`. Failures throw Error.
class ModelFolder {
public:
  /// Makes the folder if need be, and keeps other trainers out of it for as long as this lives.
  ModelFolder(const std::filesystem::path &path, const heddle_program &program);

  /// Throws if starting a run here would overwrite anything.
  void checkVacant() const;
  /// Throws if going on with the run that is here would overwrite a file that it did not write, or
  /// that has been edited since.
  void checkOwnFiles() const;
  /// Throws if the run that is here gave an option of its model another value. No shape need depend
  /// on that, as none does on the number of heads, and the weights would still be wrong for it.
  void checkSameOptions() const;
  [[nodiscard]] bool hasWeights() const;
  /// The files besides the weights that are there, and are not as the program has them.
  [[nodiscard]] std::vector<std::string> differingFiles() const;

  /// Writes the files besides the weights, and notes that they are the run's. One that was there
  /// before a new run, with just the right contents, stays the user's.
  void describe(bool isNewRun) const;
  /// Writes the values as its weights.
  void publish(const Learner &learner) const;
  /// Says where the pairs are in their corpus, so that their scores can be checked with other
  /// tools. People publish these folders, so it stores none of their text.
  void recordHeldOut(const Dataset &data) const;
  /// They are of the weights as they were, until a run goes on.
  void recordScores(std::string_view json) const;
  void forgetScores() const;

private:
  std::filesystem::path path;
  FileDescriptor lock;
  std::map<std::string, std::string> files;
};

} // namespace heddle::runtime
