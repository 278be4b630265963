#pragma once

#include "runtime/text/LineSplitter.h"

#include <optional>
#include <vector>

namespace heddle::runtime {

/// Lines that arrive over time.
class LineSource {
public:
  LineSource() = default;
  virtual ~LineSource() = default;
  LineSource(const LineSource &) = delete;
  LineSource &operator=(const LineSource &) = delete;

  /// Readable when `read` would not wait; or negative, if it never does.
  [[nodiscard]] virtual int descriptor() const = 0;
  /// The lines that are ready, which may be none. Nothing at the end.
  virtual std::optional<std::vector<Line>> read() = 0;
};

} // namespace heddle::runtime
