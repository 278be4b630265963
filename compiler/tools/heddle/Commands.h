// heddle's commands, apart from how they are spelled. Each throws Error if it fails.
#pragma once

#include "compiler/tools/heddle/Reporter.h"
#include "runtime/training/loop/Job.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// The flags that say what to compile, and how.
struct BuildFlags {
  std::string model, pair, weights, keepIr;
  std::optional<std::string> prompt, revision;
  /// For an adapter, the model that it adapts.
  std::string base;
  bool trustCode = false;
  std::string emit = "translator", precision = "int8", target = "portable", device = "cpu";
  /// If empty, the fastest that the device has.
  std::string trainingPrecision;
  std::map<std::string, std::string> overrides;
  std::vector<std::string> keptInF32;
  std::optional<uint64_t> seed;
  /// "use", "ignore", or nothing for the model's default.
  std::string generationConfig;
  bool attentionMaps = false;
  /// A sample of target text, to whose needs the output layer is cut down.
  std::optional<std::string> vocabularyFrom;
  /// Only for a trainer.
  std::vector<std::string> freeze;
  /// The rank of the adapter to learn, or 0 to train the model itself.
  int64_t lora = 0;
  bool mpi = false;
};

/// What `heddle train` itself needs to know, besides what to compile.
struct TrainFlags : runtime::Job {
  std::optional<int64_t> vocabularySize;
  bool keepVocabulary = false;
};

struct CheckFlags {
  std::filesystem::path text;
  /// All, if empty.
  std::vector<std::string> only;
};

/// Compiles what `flags.emit` names.
void build(const BuildFlags &flags, const std::filesystem::path &requested, Reporter &reporter);

/// Prints the verdict of each check, and returns whether all have passed.
bool check(BuildFlags flags, const CheckFlags &checks, Reporter &reporter);

/// Prints the kernels and their costs, and draws the graph in `picture` unless that is empty.
void explain(BuildFlags flags, const std::filesystem::path &picture, Reporter &reporter);

/// Compiles a translator unless the cache has it, and becomes it. Returns an exit status only if
/// the `arguments` can be answered without it, as they are wrong or ask for help.
int translate(BuildFlags flags, std::vector<std::string> arguments, Reporter &reporter);

/// Settles the vocabulary, compiles a trainer unless the cache has it, and becomes it.
[[noreturn]] void train(BuildFlags flags, const TrainFlags &training,
                        std::vector<std::string> arguments, Reporter &reporter);

} // namespace heddle
