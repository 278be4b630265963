#pragma once

#include "runtime/training/metrics/Report.h"

#include <string>

namespace heddle::runtime {

/// Whoever watches a run.
class Audience {
public:
  Audience() = default;
  virtual ~Audience() = default;
  Audience(const Audience &) = delete;
  Audience &operator=(const Audience &) = delete;

  virtual void notice(const std::string &sentence) = 0;
  /// After every step.
  virtual void progress(const Report &report) = 0;
  /// Of other work that takes a while.
  virtual void progress(const std::string &status) = 0;
  /// For each line of the log.
  virtual void report(const Report &report) = 0;
  /// Asked between steps.
  [[nodiscard]] virtual bool wantsToStop() const = 0;
};

} // namespace heddle::runtime
