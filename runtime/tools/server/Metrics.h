#pragma once

#include "runtime/tools/server/http/Http.h"

#include <array>
#include <atomic>
#include <mutex>

namespace heddle::server {

/// What the server has done since it started. Any threads may use this at once.
class Metrics {
public:
  /// `route` is one of a fixed few, and never a client's own path.
  void count(std::string_view route, Status status, double seconds);
  /// In Prometheus's text format.
  [[nodiscard]] std::string print(std::size_t requestsInProgress) const;

  /// Of the texts that were translated, and of their warnings.
  std::atomic<std::uint64_t> characters = 0, warnings = 0;

private:
  static constexpr std::array bounds{0.005, 0.01, 0.025, 0.05, 0.1,  0.25, 0.5,
                                     1.0,   2.5,  5.0,   10.0, 30.0, 120.0};
  struct RouteCounts {
    std::map<Status, std::uint64_t> byStatus;
    /// How many requests took at most each of the bounds.
    std::array<std::uint64_t, bounds.size()> within{};
    std::uint64_t requests = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex;
  std::map<std::string_view, RouteCounts> routes;
};

} // namespace heddle::server
