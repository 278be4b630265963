#pragma once

#include "runtime/search/Scheduler.h"
#include "runtime/session/Results.h"

#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <stop_token>

namespace heddle::runtime {

/// The call was cancelled, by its stop token or with all of its session's.
class Cancelled : public Error {
public:
  Cancelled() : Error("cancelled") {}
};

/// Shares one device among the calls that any number of threads make at once.
///
/// Calls with equal SearchOptions share a batch, and take turns to add a sentence to it. While a
/// long call keeps the batch full, a short one's sentences are *urgent*: they wait for no room, and
/// overtake the rest. Only a quarter of a batch may be urgent at once, so that many short calls
/// cannot starve a long one.
///
/// A batch has only one set of options, so a call with others, or one that needs the device to
/// itself, *claims* the device. No more sentences are then added, and the first claim is granted
/// when the batch has run empty. Each grant is good for at least a full batch, so that two kinds of
/// call do not alternate at every sentence.
class Dispatcher {
public:
  class Call;

  /// A `batchSize` of 0 suits the device.
  Dispatcher(const Model &model, int batchSize) : model(model), requestedBatchSize(batchSize) {}

  /// Cancels the calls that are in progress.
  void cancelAll() noexcept;
  [[nodiscard]] Totals totals() const;

private:
  using Lock = std::unique_lock<std::mutex>;
  /// A request that the scheduler has been given, by its call and that call's id for it.
  struct Search {
    Call *call;
    std::int64_t id;
    bool isUrgent;
  };

  [[nodiscard]] bool runs(const Call &call) const;
  /// The scheduler is given a little more than a batch, so that no lane waits for a sentence.
  [[nodiscard]] std::size_t capacity() const { return std::size_t{3} * (batch.size + 1) / 2; }
  [[nodiscard]] std::size_t urgentRoom() const;
  void feed() noexcept;
  void feedUpTo(std::size_t room, bool isUrgent) noexcept;
  void finish(std::int64_t id, const Outcome &outcome);
  void fail(std::int64_t firstId, const std::exception_ptr &failure) noexcept;
  void offerDevice() noexcept;
  void proceed() noexcept;
  void notifyCalls() noexcept;
  void configure(Lock &lock, const SearchOptions &options);
  void lendDevice(Lock &lock, const std::function<void()> &work);

  Model model;
  int requestedBatchSize;

  mutable std::mutex mutex;
  /// The next to add a sentence comes first.
  std::list<Call *> calls;
  /// The calls that wait for the device, in order of arrival.
  std::list<Call *> claims;
  std::map<std::int64_t, Search> searches;
  std::int64_t nextId = 0;
  /// How many more sentences may be added before a claim stops that.
  std::size_t allowance = 0;
  /// Whether a call is using the device, or replacing the scheduler, without the lock.
  bool isLent = false;
  /// Those of the scheduler, unless there is none or it has failed.
  std::optional<SearchOptions> options;
  BatchOptions batch;
  Totals counted;
  /// Last, as its threads use the rest.
  std::optional<Scheduler> scheduler;
};

/// One caller's use of a Dispatcher. Its functions are for that caller's thread, but for `wake`.
/// Those that wait throw Cancelled, or whatever stopped the device during this call's searches.
class Dispatcher::Call {
public:
  using Outcomes = std::vector<std::pair<std::int64_t, Outcome>>;
  enum class Turn : std::uint8_t { Last, First };

  Call(Dispatcher &dispatcher, SearchOptions options, const std::stop_token &stop);
  /// Drops the searches that have not finished, which takes at most a step of the model.
  ~Call();
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  /// The most sentences in flight with this call's options.
  [[nodiscard]] int batchSize() const;
  /// Waits until the memory and the threads for this call's options have been set aside.
  void prepare();
  /// Never waits. `turn` places the requests among this call's own.
  void submit(std::vector<Request> requests, Turn turn = Turn::Last);
  /// Waits for at least one result, or for `wake`.
  Outcomes wait();
  /// The results that are there already.
  Outcomes collect();
  /// Ends a wait, or else the next one.
  void wake() noexcept;
  /// Waits until nothing else uses the device, and runs `work`.
  void withDevice(const std::function<void()> &work);
  void checkCancelled() const;

private:
  friend class Dispatcher;
  struct Cancel {
    Call *call;
    void operator()() const noexcept;
  };

  template <class Condition>
  void await(Lock &lock, const Condition &holds);
  template <class Condition>
  bool claimDevice(Lock &lock, const Condition &givesUp);
  void checkAlive() const;
  [[nodiscard]] bool isShort() const;

  Dispatcher &dispatcher;
  const SearchOptions options;
  std::atomic<bool> cancelled = false;

  // The dispatcher's mutex guards these.
  std::condition_variable changed;
  std::deque<Request> pending;
  /// How many of the dispatcher's searches are this call's.
  int searching = 0;
  Outcomes outcomes;
  std::exception_ptr failure;
  bool isWoken = false;

  std::stop_callback<Cancel> onStop;
};

} // namespace heddle::runtime
