#pragma once

#include "runtime/tools/Main.h"
#include "runtime/training/loop/Job.h"

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's.
class App;
} // namespace CLI

namespace heddle::runtime {

/// What the command line says. The defaults for the rest depend on the model, the device and the
/// run that is resumed, none of which is known when the flags are parsed.
struct TrainerOptions {
  /// All but the job's recipe, which `recipeFrom` gives.
  Job job;
  std::optional<int> threads;
  bool profile = false;
  /// What each flag that was given changes in the recipe.
  std::vector<std::function<void(Recipe &)>> recipeChanges;

  [[nodiscard]] Recipe recipeFrom(Recipe defaults) const;
};

/// Has `app` read the trainer's flags into `options`. The help shows the values of `defaults`.
void addTrainerFlags(CLI::App &app, TrainerOptions &options, const Recipe &defaults = {});

/// The arguments that give a trainer those of its flags that `parsed` has read. `heddle train`
/// passes them to the trainer that it has compiled.
std::vector<std::string> trainerArguments(const CLI::App &parsed);

std::variant<TrainerOptions, ExitStatus> parseTrainerOptions(const std::string &name, int argc,
                                                             const char *const *argv,
                                                             const Recipe &defaults);

} // namespace heddle::runtime
