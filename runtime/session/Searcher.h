#pragma once

#include "runtime/search/Scheduler.h"
#include "runtime/session/Results.h"
#include "runtime/support/FileDescriptor.h"

#include <optional>

namespace heddle::runtime {

/// A Scheduler as its one client sees it: results come back to the client's thread, which can wait
/// for them and for its own input at once.
class Searcher {
public:
  using Outcomes = std::vector<std::pair<std::int64_t, Outcome>>;

  /// A `batchSize` of 0 suits the device.
  Searcher(const Model &model, int batchSize);

  /// Does nothing if these are its options already. No search may be under way.
  void configure(const SearchOptions &options);
  /// Drops the searches under way and their results. It must then be configured again.
  void abandon() noexcept;

  void submit(std::vector<Request> requests, Scheduler::Turn turn = Scheduler::Turn::Last);
  /// Waits for results, for `wake`, or for `input` unless that is negative. Returns whether `input`
  /// can be read.
  bool wait(int input);
  /// Ends a wait, or else the next one. Any thread may call it.
  void wake() noexcept;
  /// Never waits. Throws what stopped the lanes, if anything has.
  Outcomes collect();

  [[nodiscard]] int batchSize() const { return batch.size; }
  [[nodiscard]] const Totals &totals() const { return counted; }

private:
  Model model;
  int requestedBatchSize;
  BatchOptions batch;
  SearchOptions search;
  Totals counted;

  FileDescriptor bell;
  std::mutex mutex;
  Outcomes outcomes;
  std::exception_ptr failure;
  /// Last, as its threads use the rest.
  std::optional<Scheduler> scheduler;
};

} // namespace heddle::runtime
