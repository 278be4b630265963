#include "runtime/search/Scheduler.h"

#include <algorithm>
#include <iterator>

namespace heddle::runtime {
namespace {

/// With fewer sentences than this a step's time goes to reading the weights, and it is better for
/// each core to read a part of them than for each to read them all.
constexpr int sentencesWorthALane = 4;

} // namespace

Scheduler::Scheduler(const Model &model, const SearchOptions &search, const BatchOptions &batch,
                     ResultHandler onResult, FailureHandler onFailure)
    : device(model.device), onResult(std::move(onResult)), onFailure(std::move(onFailure)) {
  const int lanes = batch.size >= sentencesWorthALane * device.lanes() ? device.lanes() : 1;
  for (int lane = 0; lane < lanes; ++lane) {
    BatchOptions own = batch;
    own.size = (batch.size / lanes) + (lane < batch.size % lanes ? 1 : 0);
    engines.emplace_back(
        Model{model.program, model.variant, device.lane(lane), model.weights, model.profile},
        search, own);
  }
  try {
    for (Engine &engine : engines)
      threads.emplace_back([this, &engine] { serve(engine); });
  } catch (...) {
    stop();
    join();
    throw;
  }
}

Scheduler::~Scheduler() {
  stop();
  join();
}

void Scheduler::submit(std::vector<Request> requests, Turn turn) {
  const std::scoped_lock lock(mutex);
  unfinished += static_cast<int>(requests.size());
  queue.insert(turn == Turn::First ? queue.begin() : queue.end(),
               std::make_move_iterator(requests.begin()), std::make_move_iterator(requests.end()));
  changed.notify_all();
}

void Scheduler::serve(Engine &engine) {
  try {
    for (int held = 0; refill(engine, held);) {
      engine.stopwatch().lap("waiting for text");
      engine.step(onResult);
      engine.stopwatch().lap();
    }
  } catch (...) {
    stop();
    onFailure(std::current_exception());
  }
}

/// Tops `engine` up, waiting only if it is empty. `held` is what it had after the last refill.
/// Returns whether to go on.
bool Scheduler::refill(Engine &engine, int &held) {
  std::unique_lock lock(mutex);
  unfinished -= held - engine.size();
  const bool busy = engine.size() > 0;
  if (held > 0 && !busy)
    device.setBusyLanes(--busyLanes);

  changed.wait(lock, [&] { return stopping || busy || (!queue.empty() && quota(busy) > 0); });
  if (stopping)
    return false;
  while (!queue.empty() && engine.size() < quota(busy) &&
         engine.tryAdd(queue.front().id, queue.front().source, queue.front().constraints))
    queue.pop_front();

  if (!busy)
    device.setBusyLanes(++busyLanes);
  held = engine.size();
  return true;
}

/// The most sentences that a lane should hold now.
int Scheduler::quota(bool busy) const {
  const int lanes = static_cast<int>(engines.size());
  if (unfinished >= sentencesWorthALane * lanes)
    return (unfinished + lanes - 1) / lanes;
  return busy || busyLanes == 0 ? unfinished : 0;
}

void Scheduler::stop() {
  const std::scoped_lock lock(mutex);
  stopping = true;
  changed.notify_all();
}

void Scheduler::join() { threads.clear(); }

} // namespace heddle::runtime
