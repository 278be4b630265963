#pragma once

#include "runtime/session/Results.h"

#include <vector>

namespace heddle::runtime {

/// The best few ways to choose one alternative from each of a line's passages.
class Combination {
public:
  explicit Combination(int wanted) : wanted(wanted) {}

  /// `alternatives` are best first, and there is at least one.
  void append(std::vector<Alternative> alternatives);
  /// Best first, and no text twice. The first is made of each passage's best.
  [[nodiscard]] std::vector<Alternative> best() const;

private:
  /// A way through the passages so far. It refers to its beginning, which a long line would
  /// otherwise copy for each sentence.
  struct Path {
    double score;
    std::size_t previous, choice;
  };
  struct Stage {
    std::vector<Alternative> alternatives;
    std::vector<Path> paths;
  };

  std::size_t wanted;
  std::vector<Stage> stages;
};

} // namespace heddle::runtime
