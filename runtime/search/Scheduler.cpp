#include "runtime/search/Scheduler.h"

#include "runtime/exec/System.h"

#include <algorithm>
#include <iterator>

namespace heddle::runtime {
namespace {

/// With fewer sentences than this a step's time goes to reading the weights, and it is better for
/// each core to read a part of them than for each to read them all.
constexpr int sentencesWorthALane = 4;

/// A core's batch has at least this many sentences, and at least this many rows, with which reading
/// the weights takes a twentieth of a step. WebAssembly's arithmetic is slower, so half as many do.
constexpr int sentencesPerCore = isWebAssembly ? 16 : 32, rowsPerCore = 3 * sentencesPerCore;
/// A module has 4 GB of addresses, and never gives back the memory that it has touched.
constexpr std::int64_t wasmCacheBytes = 128 << 20;
constexpr int wasmEncodeTokens = 256;
/// The rows beyond those sentences are not worth more than this much of a core's target cache, in
/// which a row holds about so many tokens.
constexpr std::int64_t cacheBytesPerCore = 128 << 20, slotsPerRow = 64;
/// Where beams are dropped, a core takes up to this many times the sentences to fill those rows.
constexpr int mostRefill = 2;
/// At the usual beam size a step then has a thousand rows, and launches are a small part of it.
constexpr int sentencesPerGpuLane = 256;
constexpr int gpuEncodeTokens = 8192;
/// No tensor in a cache this large has too many elements, even of 16 bits, for a 32-bit index.
constexpr std::uint64_t indexableBytes = std::uint64_t{1} << 32;

/// How many sentences fill a core's batch if they keep all of their beams.
int wholeSearchesPerCore(int beamSize, std::int64_t slotBytes) {
  const std::int64_t affordable =
      cacheBytesPerCore / slotsPerRow / std::max<std::int64_t>(slotBytes, 1);
  const auto rows = static_cast<int>(std::min<std::int64_t>(rowsPerCore, affordable));
  return std::max(sentencesPerCore, rows / beamSize);
}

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
  if (!hasThreads)
    return;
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

void Scheduler::submit(std::vector<Request> requests) {
  const std::scoped_lock lock(mutex);
  const auto isUrgent = [](const Request &request) { return request.constraints.isUrgent; };
  const bool overtakes = !requests.empty() && isUrgent(requests.front());
  queue.insert(overtakes ? std::ranges::find_if_not(queue, isUrgent) : queue.end(),
               std::make_move_iterator(requests.begin()), std::make_move_iterator(requests.end()));
  unfinished += static_cast<int>(requests.size());
  changed.notify_all();
}

void Scheduler::advance() {
  if (!takeStep(engines.front(), heldByCaller))
    endLane();
}

void Scheduler::serve(Engine &engine) {
  for (int held = 0; takeStep(engine, held);) {
  }
  endLane();
}

/// Returns whether to go on.
bool Scheduler::takeStep(Engine &engine, int &held) try {
  if (!refill(engine, held))
    return false;
  engine.stopwatch().lap("waiting for text");
  engine.step(onResult);
  engine.stopwatch().lap();
  return true;
} catch (...) {
  stop();
  const std::scoped_lock lock(mutex);
  failure = std::current_exception();
  return false;
}

void Scheduler::endLane() {
  std::unique_lock lock(mutex);
  if (++stoppedLanes < std::ssize(engines) || !failure)
    return;
  lock.unlock();
  onFailure(failure);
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

int batchSizeFor(const Device &device, int size, int beamSize, std::int64_t slotBytes) {
  if (size > 0)
    return size;
  if (device.isGpu())
    return sentencesPerGpuLane * device.lanes();
  return wholeSearchesPerCore(beamSize, slotBytes) * std::min(beamSize, mostRefill) *
         device.lanes();
}

BatchOptions batchFor(const Device &device, int size, int beamSize, std::int64_t slotBytes) {
  const std::optional<GpuStatus> gpu = device.gpuStatus();
  const int rows = size > 0 ? 0 : wholeSearchesPerCore(beamSize, slotBytes) * beamSize;
  size = batchSizeFor(device, size, beamSize, slotBytes);
  if (isWebAssembly)
    return {
        .size = size, .rows = rows, .encodeTokens = wasmEncodeTokens, .cacheBytes = wasmCacheBytes};
  if (!gpu)
    return {.size = size, .rows = rows};

  // Each lane has two caches, and as much again as one of them is left for its activations. The
  // margin is for rounding a cache's rows up to the granule.
  const std::size_t share = gpu->freeBytes / 3 / device.lanes();
  const std::uint64_t cacheBytes =
      std::min<std::uint64_t>({share, gpu->largestBuffer, indexableBytes}) / 16 * 15;
  return {.size = size,
          .encodeTokens = gpuEncodeTokens,
          .cacheBytes = static_cast<std::int64_t>(cacheBytes)};
}

} // namespace heddle::runtime
