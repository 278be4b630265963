#pragma once

#include <string>
#include <string_view>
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
  /// Whether `toSvg` gave this text.
  static bool isOwnSvg(std::string_view text);
};

} // namespace heddle::runtime
