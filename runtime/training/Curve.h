#pragma once

#include <string>
#include <vector>

namespace heddle::runtime {

/// A learning curve.
struct Curve {
  struct Point {
    double step, value;
  };
  /// In order of step.
  using Series = std::vector<Point>;

  /// Cross-entropies.
  Series training, validation, average;
  Series bleu;

  /// A panel of losses and, if there was a validation, one of BLEU.
  [[nodiscard]] std::string toSvg() const;
};

} // namespace heddle::runtime
