#pragma once

#include "runtime/training/metrics/Curve.h"
#include "runtime/training/metrics/Report.h"

#include <filesystem>
#include <string_view>

namespace heddle::runtime {

/// Writes a run's reports, as lines of JSON and as a learning curve. Failures throw Error.
class Log {
public:
  static constexpr const char *fileName = "log.jsonl", *pictureName = "learning-curve.svg";

  explicit Log(std::filesystem::path folder) : folder(std::move(folder)) {}

  /// Reads the lines that are there, and drops those after `step`, which will be done again.
  void rewind(std::int64_t step);
  void add(const Report &report);
  void draw() const;

  /// How long the run had taken at the last line.
  [[nodiscard]] double seconds() const { return lastSeconds; }

private:
  /// Adds a line to the curve. Returns false instead if it is cut short or is after `lastStep`.
  bool plot(std::string_view line, std::int64_t lastStep);

  std::filesystem::path folder;
  Curve curve;
  double lastSeconds = 0;
};

} // namespace heddle::runtime
