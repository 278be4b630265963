#include "runtime/session/Dispatcher.h"

#include "runtime/exec/System.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime {
namespace {

/// A call is short if it has no more sentences left than a long paragraph has.
constexpr std::size_t sentencesOfShortCall = 16;

} // namespace

void Dispatcher::cancelAll() noexcept {
  const Lock lock(mutex);
  for (Call *call : calls) {
    call->cancelled = true;
    call->changed.notify_one();
  }
}

Totals Dispatcher::totals() const {
  const Lock lock(mutex);
  return counted;
}

bool Dispatcher::runs(const Call &call) const { return options == call.options; }

/// How many more sentences may be urgent.
std::size_t Dispatcher::urgentRoom() const {
  if (calls.size() < 2 || std::ranges::none_of(calls, [](const Call *call) {
        return call->searching > 0 && !call->isShort();
      }))
    return 0;
  return std::max(batch.size / 4, 1) -
         std::ranges::count_if(searches, [](const auto &each) { return each.second.isUrgent; });
}

/// Gives the scheduler what it has room for.
void Dispatcher::feed() noexcept {
  if (isLent)
    return;
  feedUpTo(urgentRoom(), /*isUrgent=*/true);
  feedUpTo(capacity() - std::min(capacity(), searches.size()), /*isUrgent=*/false);
}

/// Takes a request from each call in turn, or from each short one if they are to be urgent.
void Dispatcher::feedUpTo(std::size_t room, bool isUrgent) noexcept {
  const auto isReady = [&](const Call *call) {
    return !call->pending.empty() && !call->cancelled && !call->failure && runs(*call) &&
           (!isUrgent || call->isShort());
  };
  const std::int64_t firstId = nextId;
  try {
    std::vector<Request> requests;
    while (requests.size() < room && (claims.empty() || allowance > 0)) {
      const auto next = std::ranges::find_if(calls, isReady);
      if (next == calls.end())
        break;
      Call &call = **next;
      calls.splice(calls.end(), calls, next);
      searches.emplace(nextId,
                       Search{.call = &call, .id = call.pending.front().id, .isUrgent = isUrgent});
      ++call.searching;
      call.pending.front().id = nextId++;
      call.pending.front().constraints.isUrgent = isUrgent;
      requests.push_back(std::move(call.pending.front()));
      call.pending.pop_front();
      allowance -= allowance > 0 ? 1 : 0;
    }
    if (!requests.empty())
      scheduler->submit(std::move(requests));
  } catch (...) {
    // The last call is the one that was being served.
    calls.back()->failure = std::current_exception();
    calls.back()->changed.notify_one();
    fail(firstId, std::current_exception());
  }
}

/// Takes a result, on a lane's thread.
void Dispatcher::finish(std::int64_t id, const Outcome &outcome) {
  const Lock lock(mutex);
  const Search search = searches.at(id);
  search.call->outcomes.emplace_back(search.id, outcome);
  searches.erase(id);
  --search.call->searching;
  search.call->changed.notify_one();
  counted.outputTokens += std::ssize(outcome.tokens);
  proceed();
}

/// Ends the searches from `firstId` on, which no lane has, and fails their calls.
void Dispatcher::fail(std::int64_t firstId, const std::exception_ptr &failure) noexcept {
  for (auto search = searches.lower_bound(firstId); search != searches.end();
       search = searches.erase(search)) {
    Call &call = *search->second.call;
    call.failure = failure;
    --call.searching;
    call.changed.notify_one();
  }
  offerDevice();
}

void Dispatcher::offerDevice() noexcept {
  if (searches.empty() && !claims.empty())
    claims.front()->changed.notify_one();
}

/// Puts the device to its next use: more searches, or else the first claim.
void Dispatcher::proceed() noexcept {
  feed();
  offerDevice();
}

void Dispatcher::notifyCalls() noexcept {
  for (Call *call : calls)
    call->changed.notify_one();
}

void Dispatcher::lendDevice(Lock &lock, const std::function<void()> &work) {
  isLent = true;
  lock.unlock();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  isLent = false;
  if (failure) {
    proceed();
    std::rethrow_exception(failure);
  }
}

void Dispatcher::configure(Lock &lock, const SearchOptions &wanted) {
  const auto onResult = [this](std::int64_t id, const Outcome &outcome) { finish(id, outcome); };
  const auto onFailure = [this](const std::exception_ptr &failure) {
    const Lock relocked(mutex);
    options.reset();
    fail(0, failure);
    // The calls that had nothing in the batch must claim the device, to start it again.
    notifyCalls();
  };
  SearchOptions next = wanted;
  BatchOptions nextBatch;
  options.reset();
  // The calls that the old scheduler served have to claim the device now.
  notifyCalls();
  lendDevice(lock, [&] {
    // First, since a GPU's batch is fitted to the memory that is free.
    scheduler.reset();
    model.device.setBusyLanes(0);
    nextBatch = batchFor(model.device, requestedBatchSize, next.beamSize,
                         model.program.row_bytes[HEDDLE_TARGET_CACHE]);
    scheduler.emplace(model, next, nextBatch, onResult, onFailure);
  });
  options = std::move(next);
  batch = nextBatch;
  allowance = capacity();
  notifyCalls();
}

void Dispatcher::Call::Cancel::operator()() const noexcept {
  const Lock lock(call->dispatcher.mutex);
  call->cancelled = true;
  call->changed.notify_one();
}

/// Without threads there is no other call, so only this one's searches can be waited for. It then
/// runs them itself.
template <class Condition>
void Dispatcher::Call::await(Lock &lock, const Condition &holds) {
  if (hasThreads)
    return changed.wait(lock, holds);
  while (!holds()) {
    lock.unlock();
    dispatcher.scheduler->advance();
    lock.lock();
  }
}

Dispatcher::Call::Call(Dispatcher &dispatcher, SearchOptions options, const std::stop_token &stop)
    : dispatcher(dispatcher), options(std::move(options)), onStop(stop, Cancel{this}) {
  const Lock lock(dispatcher.mutex);
  dispatcher.calls.push_back(this);
}

Dispatcher::Call::~Call() {
  Lock lock(dispatcher.mutex);
  cancelled = true;
  if (searching > 0) {
    dispatcher.scheduler->withdraw(cancelled, [&](std::int64_t id) {
      dispatcher.searches.erase(id);
      --searching;
    });
    dispatcher.proceed();
    await(lock, [&] { return searching == 0; });
  }
  dispatcher.calls.erase(std::ranges::find(dispatcher.calls, this));
}

int Dispatcher::Call::batchSize() const {
  return batchSizeFor(dispatcher.model.device, dispatcher.requestedBatchSize, options.beamSize,
                      dispatcher.model.program.row_bytes[HEDDLE_TARGET_CACHE]);
}

void Dispatcher::Call::checkCancelled() const {
  if (cancelled)
    throw Cancelled();
}

void Dispatcher::Call::checkAlive() const {
  if (failure)
    std::rethrow_exception(failure);
  checkCancelled();
}

bool Dispatcher::Call::isShort() const {
  return pending.size() + searching <= sentencesOfShortCall;
}

/// Waits in line for the idle device, and returns true; or returns false once `givesUp` holds.
template <class Condition>
bool Dispatcher::Call::claimDevice(Lock &lock, const Condition &givesUp) {
  const auto claim = dispatcher.claims.insert(dispatcher.claims.end(), this);
  const auto mustLeave = [&] { return cancelled || failure || givesUp(); };
  await(lock, [&] {
    return mustLeave() || (claim == dispatcher.claims.begin() && dispatcher.searches.empty() &&
                           !dispatcher.isLent);
  });
  dispatcher.claims.erase(claim);
  if (!mustLeave())
    return true;
  dispatcher.proceed();
  checkAlive();
  return false;
}

void Dispatcher::Call::prepare() {
  Lock lock(dispatcher.mutex);
  if (!claimDevice(lock, [&] { return dispatcher.runs(*this); }))
    return;
  dispatcher.configure(lock, options);
  dispatcher.proceed();
}

void Dispatcher::Call::withDevice(const std::function<void()> &work) {
  Lock lock(dispatcher.mutex);
  claimDevice(lock, [] { return false; });
  dispatcher.lendDevice(lock, work);
  dispatcher.allowance = dispatcher.capacity();
  dispatcher.proceed();
}

void Dispatcher::Call::submit(std::vector<Request> requests, Turn turn) {
  if (requests.empty())
    return;
  const Lock lock(dispatcher.mutex);
  for (Request &request : requests) {
    request.constraints.cancelled = &cancelled;
    if (request.constraints.aligned)
      continue;
    ++dispatcher.counted.sentences;
    dispatcher.counted.sourceTokens += std::ssize(request.source);
  }
  pending.insert(turn == Turn::First ? pending.begin() : pending.end(),
                 std::make_move_iterator(requests.begin()),
                 std::make_move_iterator(requests.end()));
  dispatcher.feed();
}

Dispatcher::Call::Outcomes Dispatcher::Call::wait() {
  Lock lock(dispatcher.mutex);
  const auto needsDevice = [&] { return !pending.empty() && !dispatcher.runs(*this); };
  const auto hasNews = [&] { return !outcomes.empty() || isWoken; };
  while (true) {
    await(lock, [&] { return cancelled || failure || hasNews() || needsDevice(); });
    checkAlive();
    if (hasNews())
      break;
    if (claimDevice(lock, [&] { return !needsDevice(); })) {
      dispatcher.configure(lock, options);
      dispatcher.feed();
    }
  }
  isWoken = false;
  return std::exchange(outcomes, {});
}

Dispatcher::Call::Outcomes Dispatcher::Call::collect() {
  const Lock lock(dispatcher.mutex);
  checkAlive();
  return std::exchange(outcomes, {});
}

void Dispatcher::Call::wake() noexcept {
  const Lock lock(dispatcher.mutex);
  isWoken = true;
  changed.notify_one();
}

} // namespace heddle::runtime
