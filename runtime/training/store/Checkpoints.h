#pragma once

#include "runtime/training/store/Archive.h"
#include "runtime/training/store/RunState.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string_view>

namespace heddle::runtime {

/// Told what the user should know, a sentence at a time.
using Notifier = std::function<void(const std::string &)>;

/// A number is not finite, so what led to it must be neither applied nor saved.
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
  /// The state of the run that is there, if it has taken a step. It is read in no time, but not
  /// checked, so this is only for what stays the same through a run.
  [[nodiscard]] std::optional<RunState> glance() const;

  /// Loads the newest checkpoint that is sound. Returns nothing if there is no run to continue, and
  /// throws if there is one of another identity or model.
  std::optional<RunState> resume(Learner &learner, const Identity &identity,
                                 const Notifier &notify);
  void save(const Learner &learner, const RunState &state);

  /// Saves the values. They last while a checkpoint's state refers to them.
  void saveWeights(Kind kind, std::int64_t step, const Learner &learner) const;
  [[nodiscard]] Archive openWeights(Kind kind, std::int64_t step) const;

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
