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
  /// The points are in the order of their steps.
  using Series = std::vector<Point>;

  /// The cross-entropies of training, and of validation with the current and the averaged weights.
  Series training, validation, average;
  Series bleu;

  /// Draws a panel of losses and, if there was a validation, one of BLEU.
  [[nodiscard]] std::string toSvg() const;
  /// Whether `toSvg` gave this text.
  static bool isOwnSvg(std::string_view text);
};

} // namespace heddle::runtime
