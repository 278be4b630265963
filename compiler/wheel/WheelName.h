#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// All that is named after a wheel's `-o DIR/NAME`, such as dist/EnDe.
struct WheelName {
  /// The version is heddle's own by default. Throws Error if pip or Python could not use either.
  WheelName(const std::filesystem::path &output, const std::optional<std::string> &version);

  /// dist/ende-0.1.0-TAG.whl
  [[nodiscard]] std::filesystem::path file(std::string_view tag) const;

  std::filesystem::path folder; ///< dist
  std::string package;          ///< EnDe, which Python imports.
  std::string version;          ///< 0.1.0
  std::string stem;             ///< ende-0.1.0, normalised as the wheel format requires.
};

} // namespace heddle
