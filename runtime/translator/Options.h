#pragma once

#include "runtime/cli/ExitStatus.h"
#include "runtime/search/Search.h"

#include <string>
#include <variant>

namespace heddle::runtime {

struct TranslatorOptions {
  /// "-" is the standard stream.
  std::string input = "-", output = "-";
  SearchOptions search;
  /// With 0 it suits the device.
  int batchSize = 0;
  int threads = 0;
  bool stats = false;
  bool about = false;
};

/// Reads the translator's flags, and fills in the defaults that depend on the machine.
std::variant<TranslatorOptions, ExitStatus> parseOptions(const std::string &name, int argc,
                                                         const char *const *argv);

} // namespace heddle::runtime
