#include "runtime/training/store/Checkpoints.h"

#include "runtime/support/AtomicFile.h"
#include "runtime/training/store/CheckpointFile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;
using Kind = Checkpoints::Kind;

constexpr std::string_view checkpointStem = "checkpoint-", extension = ".safetensors";

/// A step is padded to this many digits, so that names sort in the order of their steps.
constexpr std::size_t stepDigits = 9;

constexpr std::string_view stemOf(Kind kind) { return kind == Kind::Best ? "best-" : "snapshot-"; }

/// The gradients are zero between steps, and so are left out.
struct SavedImage {
  heddle_state image;
  const char *prefix;
};
constexpr std::array<SavedImage, 3> savedImages{{{HEDDLE_VALUES, "values/"},
                                                 {HEDDLE_FIRST_MOMENTS, "first_moments/"},
                                                 {HEDDLE_SECOND_MOMENTS, "second_moments/"}}};

/// Whether a name is `stem`, a step and `ending`. Whatever else is in the folder is not ours.
bool matches(std::string_view name, std::string_view stem, std::string_view ending = extension) {
  const std::size_t end = name.find_first_not_of("0123456789", stem.size());
  return name.starts_with(stem) && end == stem.size() + stepDigits && end < name.size() &&
         name.substr(end) == ending;
}

bool isOurs(const fs::path &path) {
  const std::string name = path.filename(), partial = std::string(extension).append(partialSuffix);
  return std::ranges::any_of(
      std::array{checkpointStem, stemOf(Kind::Snapshot), stemOf(Kind::Best)},
      [&](std::string_view stem) { return matches(name, stem) || matches(name, stem, partial); });
}

std::optional<std::string> describeChange(const StoredTensors &before, const Learner &learner) {
  const std::string prefix = savedImages[0].prefix;
  const std::span<const heddle_parameter> parameters = storedParameters(learner);
  for (const heddle_parameter &parameter : parameters) {
    const auto found = before.find(prefix + parameter.name);
    if (found == before.end())
      return fmt::format("its model has no parameter '{}'", parameter.name);
    if (found->second.shape != shapeOf(parameter))
      return fmt::format("its model's parameter '{}' is {}, not {}", parameter.name,
                         found->second.shape, shapeOf(parameter));
  }
  const auto count = std::ranges::count_if(
      before, [&](const auto &tensor) { return tensor.first.starts_with(prefix); });
  if (count != std::ssize(parameters))
    return fmt::format("its model has {} parameter tensors, not {}", count, parameters.size());
  return std::nullopt;
}

/// Even from a finite gradient, an update can overflow.
void checkFinite(const TensorViews &views, std::int64_t step, bool prefixed) {
  for (const auto &[name, tensor] : views.tensors())
    if (!std::ranges::all_of(floatsOf(tensor), [](float value) { return std::isfinite(value); }))
      throw Diverged("step {}: parameter '{}' or its moments are not finite", step,
                     prefixed ? name.substr(name.find('/') + 1) : name);
}

} // namespace

void Checkpoints::checkVacant() const {
  if (is_directory(folder))
    for (const fs::path &path : fs::directory_iterator(folder))
      if (isOurs(path) && path.extension() == extension)
        throw Error("{} already holds training/{}, and no checkpoint to continue from; give -o a "
                    "new folder",
                    run.string(), path.filename().string());
}

bool Checkpoints::hasProgress() const {
  const std::vector<fs::path> paths = saved();
  return !paths.empty() && paths.front() != pathOf(checkpointStem, 0);
}

Recipe Checkpoints::defaultRecipe(const Recipe &modelDefaults) const {
  for (const fs::path &path : saved()) {
    try {
      const RunState state = RunState::fromJson(CheckpointFile(path).state(), modelDefaults);
      return state.step > 0 ? state.recipe : modelDefaults;
    } catch (const DamagedFile &) {
      continue; // `resume` says what is wrong with it.
    }
  }
  return modelDefaults;
}

std::optional<RunState> Checkpoints::resume(Learner &learner, const Identity &identity,
                                            const Notifier &notify) {
  const std::vector<fs::path> paths = saved();
  for (const fs::path &path : paths) {
    try {
      const CheckpointFile file(path);
      RunState state = RunState::fromJson(file.state());
      // A run that never got further has nothing to lose, and may start again in any other way.
      if (state.step == 0 && paths.size() == 1) {
        notify("the last good checkpoint is that of step 0; resuming from the start");
        return std::nullopt;
      }
      auto change = describeChange(file.tensors(), learner);
      if (!change)
        change = describeChange(state.identity, identity);
      if (change)
        throw Error("cannot continue the run in {}: {}. Go on as it began, or give -o a new folder",
                    run.string(), *change);

      for (const auto [image, prefix] : savedImages)
        file.load(learner, image, prefix);
      learner.prepare();
      latest = filesOf(state);
      forgetDamagedWeights(state, notify);
      notify(fmt::format("resuming from step {}, the last good checkpoint ({})", state.step,
                         path.string()));
      return state;
    } catch (const DamagedFile &damage) {
      notify(fmt::format("warning: skipping a damaged checkpoint: {}", damage.what()));
    }
  }
  if (!paths.empty())
    throw Error("every checkpoint in {} is damaged; give -o a new folder to start again",
                folder.string());
  return std::nullopt;
}

void Checkpoints::save(const Learner &learner, const RunState &state) {
  TensorViews views;
  // Before the first step the moments are zeros, which is also what missing ones are read as.
  for (const auto [image, prefix] : std::span(savedImages).first(state.step == 0 ? 1 : 3))
    views.add(learner, image, prefix);
  checkFinite(views, state.step, /*prefixed=*/true);
  fs::create_directories(folder);
  CheckpointFile::write(pathOf(checkpointStem, state.step), views.tensors(), state.toJson());

  const Paths previous = std::exchange(latest, filesOf(state));
  for (const fs::path &path : fs::directory_iterator(folder))
    if (isOurs(path) && !latest.contains(path) && !previous.contains(path))
      fs::remove(path);
}

void Checkpoints::saveWeights(Kind kind, std::int64_t step, const Learner &learner) const {
  const TensorViews views(learner);
  checkFinite(views, step, /*prefixed=*/false);
  CheckpointFile::write(pathOf(stemOf(kind), step), views.tensors());
}

CheckpointFile Checkpoints::openWeights(Kind kind, std::int64_t step) const {
  return CheckpointFile(pathOf(stemOf(kind), step));
}

std::vector<fs::path> Checkpoints::saved() const {
  std::vector<fs::path> paths;
  if (is_directory(folder))
    for (const fs::path &path : fs::directory_iterator(folder))
      if (matches(path.filename().string(), checkpointStem))
        paths.push_back(path);
  std::ranges::sort(paths, std::greater());
  return paths;
}

fs::path Checkpoints::pathOf(std::string_view stem, std::int64_t step) const {
  return folder / fmt::format("{}{:0{}}{}", stem, step, stepDigits, extension);
}

Checkpoints::Paths Checkpoints::filesOf(const RunState &state) const {
  Paths paths{pathOf(checkpointStem, state.step), pathOf(stemOf(Kind::Best), state.best.step)};
  for (const std::int64_t step : state.snapshots)
    paths.insert(pathOf(stemOf(Kind::Snapshot), step));
  return paths;
}

/// Both checkpoints share most of these files, so going back to the older would not help.
void Checkpoints::forgetDamagedWeights(RunState &state, const Notifier &notify) const {
  const auto lost = [&](Kind kind, std::int64_t step) {
    try {
      const CheckpointFile file(pathOf(stemOf(kind), step));
      return false;
    } catch (const DamagedFile &damage) {
      notify(fmt::format("warning: going on without damaged weights: {}", damage.what()));
      return true;
    }
  };
  std::erase_if(state.snapshots, [&](std::int64_t step) { return lost(Kind::Snapshot, step); });
  if (state.best.step > 0 && lost(Kind::Best, state.best.step))
    state.best = {};
}

} // namespace heddle::runtime
