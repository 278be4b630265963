#pragma once

#include "runtime/training/store/CheckpointFile.h"
#include "runtime/training/store/RunState.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string_view>

namespace heddle::runtime {

/// Receives messages for the user, a sentence at a time.
using Notifier = std::function<void(const std::string &)>;

/// A loss, a gradient or a weight is not finite. The step must be neither applied nor saved.
class Diverged : public Error {
public:
  using Error::Error;
};

/// A run's `training` folder: its two newest checkpoints, and the weights that they refer to, which
/// are written once rather than with each. Nothing is deleted until what replaces it is on disk.
/// Failures throw Error.
class Checkpoints {
public:
  /// Why weights are kept: to be averaged, or as the best so far.
  enum class Kind : std::uint8_t { Snapshot, Best };

  explicit Checkpoints(const std::filesystem::path &run) : run(run), folder(run / "training") {}

  [[nodiscard]] bool empty() const { return saved().empty(); }
  /// Throws if there are weights that a new run would overwrite or delete.
  void checkVacant() const;
  /// Whether there is a checkpoint from after the first step.
  [[nodiscard]] bool hasProgress() const;
  /// The recipe that the run's flags start from: that of the checkpoint which `resume` would load,
  /// or `modelDefaults` if there is no run to continue.
  [[nodiscard]] Recipe defaultRecipe(const Recipe &modelDefaults) const;

  /// Loads the newest checkpoint that is sound. Returns nothing if there is no run to continue, and
  /// throws if the run had another model or identity.
  std::optional<RunState> resume(Learner &learner, const Identity &identity,
                                 const Notifier &notify);
  void save(const Learner &learner, const RunState &state);

  /// Saves the weights alone. The file is kept for as long as a checkpoint refers to it.
  void saveWeights(Kind kind, std::int64_t step, const Learner &learner) const;
  [[nodiscard]] CheckpointFile openWeights(Kind kind, std::int64_t step) const;

private:
  using Paths = std::set<std::filesystem::path>;

  /// The checkpoints, newest first.
  [[nodiscard]] std::vector<std::filesystem::path> saved() const;
  [[nodiscard]] std::filesystem::path pathOf(std::string_view stem, std::int64_t step) const;
  [[nodiscard]] Paths filesOf(const RunState &state) const;
  void forgetDamagedWeights(RunState &state, const Notifier &notify) const;

  std::filesystem::path run, folder;
  /// The files of the checkpoint that was last loaded or saved.
  Paths latest;
};

} // namespace heddle::runtime
