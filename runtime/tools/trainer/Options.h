#pragma once

#include "runtime/tools/ExitStatus.h"
#include "runtime/training/loop/Job.h"

#include <string>
#include <variant>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's.
class App;
} // namespace CLI

namespace heddle::runtime {

struct TrainerOptions {
  Job job;
  int threads = 0;
  /// Whether the user gave `--chunk-tokens`, whose default depends on the device.
  bool choseChunk = false;
  bool choseThreads = false;
  bool profile = false;
};

/// Has `app` read the trainer's flags into `options`. `heddle train` takes the same ones.
void addTrainerFlags(CLI::App &app, TrainerOptions &options);

/// Reads the trainer's flags, and fills in the defaults that depend on the machine.
std::variant<TrainerOptions, ExitStatus> parseTrainerOptions(const std::string &name, int argc,
                                                             const char *const *argv,
                                                             const Recipe &defaults);

} // namespace heddle::runtime
