#include "runtime/tools/server/Metrics.h"

#include <unistd.h>

#include <fstream>

namespace heddle::server {
namespace {

std::uint64_t residentBytes() {
  std::uint64_t virtualPages = 0, residentPages = 0;
  std::ifstream("/proc/self/statm") >> virtualPages >> residentPages;
  return residentPages * sysconf(_SC_PAGESIZE);
}

} // namespace

void Metrics::count(std::string_view route, Status status, double seconds) {
  const std::scoped_lock lock(mutex);
  RouteCounts &counts = routes[route];
  ++counts.byStatus[status];
  ++counts.requests;
  counts.seconds += seconds;
  for (std::size_t i = 0; i < bounds.size(); ++i)
    counts.within[i] += seconds <= bounds[i] ? 1 : 0;
}

std::string Metrics::print(std::size_t requestsInProgress) const {
  std::string text;
  std::string_view family;
  const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  };
  const auto sample = [&](std::string_view suffix, auto value) {
    text += fmt::format("{}{} {}\n", family, suffix, value);
  };

  begin("heddle_requests_in_progress", "gauge", "Requests being translated, or waiting for that.");
  sample("", requestsInProgress);
  begin("heddle_characters_total", "counter", "Characters of text translated, not counting files.");
  sample("", characters.load());
  begin("heddle_warnings_total", "counter", "Warnings that came with translations.");
  sample("", warnings.load());
  begin("process_resident_memory_bytes", "gauge", "Resident memory, with the models' weights.");
  sample("", residentBytes());

  const std::scoped_lock lock(mutex);
  begin("heddle_requests_total", "counter", "Requests answered.");
  for (const auto &[route, counts] : routes)
    for (const auto &[status, count] : counts.byStatus)
      sample(fmt::format(R"({{route="{}",status="{}"}})", route, static_cast<int>(status)), count);
  begin("heddle_request_duration_seconds", "histogram", "From a request's head to its answer.");
  for (const auto &[route, counts] : routes) {
    for (std::size_t i = 0; i < bounds.size(); ++i)
      sample(fmt::format(R"(_bucket{{route="{}",le="{}"}})", route, bounds[i]), counts.within[i]);
    sample(fmt::format(R"(_bucket{{route="{}",le="+Inf"}})", route), counts.requests);
    sample(fmt::format(R"(_sum{{route="{}"}})", route), counts.seconds);
    sample(fmt::format(R"(_count{{route="{}"}})", route), counts.requests);
  }
  return text;
}

} // namespace heddle::server
