#pragma once

#include "runtime/cli/ExitStatus.h"
#include "runtime/training/Trainer.h"

#include <string>
#include <variant>

namespace heddle::runtime {

struct TrainerOptions {
  Job job;
  int threads = 0;
};

/// Reads the trainer's flags, and fills in the defaults that depend on the machine.
std::variant<TrainerOptions, ExitStatus> parseTrainerOptions(const std::string &name, int argc,
                                                             const char *const *argv);

} // namespace heddle::runtime
