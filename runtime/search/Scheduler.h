#pragma once

#include "runtime/exec/Thread.h"
#include "runtime/search/Engine.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

namespace heddle::runtime {

struct Request {
  std::int64_t id;
  /// Must pass `checkSequence`.
  Sequence source;
  Constraints constraints = {};
};

/// Translates a stream of sentences in the background, on the whole of a device.
///
/// While sentences are plentiful, each of the device's lanes decodes its own with an engine of its
/// own, and no thread waits for another. A few are kept in one lane, whose kernels the device
/// then splits.
class Scheduler {
public:
  using FailureHandler = std::function<void(std::exception_ptr)>;

  /// `batch.size` is the total of all lanes. The handlers are called from the lanes, possibly at
  /// once, and results come in any order. After a failure no more steps are begun.
  Scheduler(const Model &model, const SearchOptions &search, const BatchOptions &batch,
            ResultHandler onResult, FailureHandler onFailure);
  /// Abandons the sentences that have not finished.
  ~Scheduler();
  Scheduler(const Scheduler &) = delete;
  Scheduler &operator=(const Scheduler &) = delete;

  enum class Turn : std::uint8_t { Last, First };

  /// Never blocks. Submit all that is ready in one call, so that it is shared out evenly.
  void submit(std::vector<Request> requests, Turn turn = Turn::Last);

private:
  void serve(Engine &engine);
  bool refill(Engine &engine, int &held);
  [[nodiscard]] int quota(bool busy) const;
  void stop();
  void join();

  Device &device;
  ResultHandler onResult;
  FailureHandler onFailure;
  std::deque<Engine> engines;
  std::vector<Thread> threads;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Request> queue;
  /// Queued, or in an engine.
  int unfinished = 0;
  int busyLanes = 0;
  bool stopping = false;
};

} // namespace heddle::runtime
