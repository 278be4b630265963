#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace heddle {

/// The values of a module's `heddle.parameter` ops. They are read or drawn only when asked for, so
/// a model need not fit in memory. Several threads may ask at once.
class Weights {
public:
  /// Gives `count` elements from `first` on, or as many as the parameter has from there.
  using Reader =
      std::function<std::vector<float>(const std::string &name, int64_t first, int64_t count)>;

  Weights() = default;
  explicit Weights(Reader reader) : reader(std::move(reader)) {}

  /// Elements of the parameter `name` in row-major order, by default all of them. Throws Error if
  /// one is not finite.
  std::vector<float> operator()(const std::string &name, int64_t first = 0,
                                int64_t count = std::numeric_limits<int64_t>::max()) const {
    return reader(name, first, count);
  }

private:
  Reader reader;
};

} // namespace heddle
