#pragma once

#include "runtime/exec/Thread.h"
#include "runtime/search/Engine.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

namespace heddle::runtime {

/// The most sentences to have in flight: `size`, or with 0 enough to keep `device` busy. On a CPU
/// they are fewer if each token has many `slotBytes` in the target cache.
int batchSizeFor(const Device &device, int size, int beamSize, std::int64_t slotBytes = 0);
/// The options that suit `device` for so many. A GPU's caches are fitted to the memory that is
/// free.
BatchOptions batchFor(const Device &device, int size = 0, int beamSize = SearchOptions().beamSize,
                      std::int64_t slotBytes = 0);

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
/// then splits. Where there are no threads, nothing happens but in `advance`.
class Scheduler {
public:
  using FailureHandler = std::function<void(std::exception_ptr)>;

  /// `batch.size` is the total of all lanes, and `batch.rows` is for each. The handlers are called
  /// from the lanes, possibly at once, and results come in any order. After a failure no more steps
  /// are begun, and `onFailure` is called when the last has ended.
  Scheduler(const Model &model, const SearchOptions &search, const BatchOptions &batch,
            ResultHandler onResult, FailureHandler onFailure);
  /// Abandons the sentences that have not finished.
  ~Scheduler();
  Scheduler(const Scheduler &) = delete;
  Scheduler &operator=(const Scheduler &) = delete;

  /// Never blocks. Submit all that is ready in one call, so that it is shared out evenly.
  /// Either all of a call's requests are urgent or none is. Urgent ones go before the others that
  /// wait.
  void submit(std::vector<Request> requests);
  /// Without `hasThreads`, takes one step on this thread, and calls the handlers from it.
  void advance();
  /// Takes back the requests with this flag in their constraints that no lane has begun, and tells
  /// their ids. It allocates nothing.
  template <class Handler>
  void withdraw(const std::atomic<bool> &cancelled, const Handler &onWithdrawn) {
    const std::scoped_lock lock(mutex);
    unfinished -= static_cast<int>(std::erase_if(queue, [&](const Request &request) {
      if (request.constraints.cancelled == &cancelled)
        onWithdrawn(request.id);
      return request.constraints.cancelled == &cancelled;
    }));
  }

private:
  void serve(Engine &engine);
  bool takeStep(Engine &engine, int &held);
  void endLane();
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
  int busyLanes = 0, stoppedLanes = 0;
  /// What `advance` has left in the only lane.
  int heldByCaller = 0;
  std::exception_ptr failure;
  bool stopping = false;
};

} // namespace heddle::runtime
