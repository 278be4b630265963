#include "runtime/exec/CudaQueue.h"

#include "runtime/exec/GpuDriver.h"

#include <algorithm>

namespace heddle::runtime::cuda {
namespace {

/// Several times the tables and results of a large step. More than this goes in pieces.
constexpr std::size_t stagingSize = std::size_t{4} << 20;
/// More than the row counts that one engine's steps are rounded to.
constexpr std::size_t maxRecordings = 128;

/// Whether a function makes the same launches for both.
bool alike(const heddle_call &a, const heddle_call &b) {
  using std::ranges::equal;
  return equal(a.rows, b.rows) && a.candidates == b.candidates && a.scored == b.scored &&
         a.weights == b.weights && equal(a.pools, b.pools) && equal(a.tables, b.tables) &&
         equal(a.results, b.results) && equal(a.state, b.state);
}

} // namespace

Queue::Queue(Gpu &gpu) : gpu(gpu) {
  const Gpu::Current current(gpu);
  Stream created = nullptr;
  gpu.check(gpu.api.streamCreate(&created, streamNonBlocking), "create a stream");
  stream = gpu.own(created, gpu.api.streamDestroy);
  staging = gpu.allocatePinned(stagingSize);
}

/// Pinned memory that no queued copy uses: `size` bytes, or as many as there can be.
std::span<std::byte> Queue::stage(std::size_t size) {
  size = std::min(size, stagingSize);
  if (staged + size > stagingSize)
    wait();
  const std::span room(static_cast<std::byte *>(staging.get()) + staged, size);
  constexpr std::size_t alignment = HEDDLE_BUFFER_ALIGNMENT;
  staged += (size + alignment - 1) / alignment * alignment;
  return room;
}

void Queue::upload(Address to, std::span<const std::byte> from) {
  while (!from.empty()) {
    const std::span room = stage(from.size());
    std::ranges::copy(from.first(room.size()), room.data());
    gpu.check(gpu.api.memcpyHtoDAsync(to, room.data(), room.size(), stream.get()),
              "copy to the GPU");
    to += room.size();
    from = from.subspan(room.size());
  }
}

void Queue::download(std::span<std::byte> to, Address from) {
  while (!to.empty()) {
    const std::span room = stage(to.size());
    const Result result = gpu.api.memcpyDtoHAsync(room.data(), from, room.size(), stream.get());
    // The destinations of earlier downloads may not survive the exception.
    if (result != success)
      downloads.clear();
    gpu.check(result, "copy from the GPU");
    downloads.push_back({.to = to.first(room.size()), .staged = room.data()});
    from += room.size();
    to = to.subspan(room.size());
  }
}

void Queue::wait() {
  const Result result = gpu.api.streamSynchronize(stream.get());
  if (result == success)
    for (const Download &download : downloads)
      std::copy_n(download.staged, download.to.size(), download.to.data());
  downloads.clear();
  staged = 0;
  gpu.check(result, "run the model");
}

void Queue::drain() noexcept {
  const Gpu::Current current(gpu);
  gpu.api.streamSynchronize(stream.get());
}

void Queue::launch(const heddle_launch &launch) {
  arguments.clear();
  for (const heddle_argument &argument : std::span(launch.arguments, launch.argument_count))
    arguments.push_back(
        const_cast<void *>(argument.scalar != nullptr ? argument.scalar : &argument.buffer));
  const Result result =
      gpu.api.launchKernel(gpu.kernel(launch), launch.blocks[0], launch.blocks[1], launch.blocks[2],
                           launch.threads[0], launch.threads[1], launch.threads[2],
                           launch.shared_bytes, stream.get(), arguments.data(), nullptr);
  if (result != success)
    gpu.check(result, "launch " + describe(launch));
}

void Queue::run(heddle_function function, const heddle_call &call) {
  forEachLaunch(function, call, [this](const heddle_launch &next) { launch(next); });
}

void Queue::replay(heddle_function function, const heddle_call &call) {
  const auto found = std::ranges::find_if(recordings, [&](const Recording &recording) {
    return recording.function == function && alike(recording.call, call);
  });
  // A graph costs more to make than its launches do, and many calls never come again. Running the
  // first directly also loads its kernels outside any capture.
  if (found == recordings.end()) {
    run(function, call);
    if (recordings.size() == maxRecordings)
      recordings.erase(recordings.begin());
    recordings.push_back({.function = function, .call = call, .graph = nullptr});
    return;
  }
  std::rotate(found, found + 1, recordings.end());
  Owned<GraphExec> &graph = recordings.back().graph;
  if (!graph)
    graph = gpu.capture(stream.get(), [&] { run(function, call); });
  gpu.check(gpu.api.graphLaunch(graph.get(), stream.get()), "launch a graph");
}

} // namespace heddle::runtime::cuda
