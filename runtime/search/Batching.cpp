#include "runtime/search/Batching.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// A core's batch has at least this many sentences, and at least this many rows, with which reading
/// the weights takes a twentieth of a step.
constexpr int sentencesPerCore = 32, rowsPerCore = 96;
/// At the usual beam size a step then has a thousand rows, and launches are a small part of it.
constexpr int sentencesPerGpuLane = 256;
constexpr int gpuEncodeTokens = 8192;
/// No tensor in a cache this large has too many elements, even of 16 bits, for a 32-bit index.
constexpr std::size_t indexableBytes = std::size_t{1} << 32;

} // namespace

BatchOptions batchFor(const Device &device, int size, int beamSize) {
  const std::optional<GpuStatus> gpu = device.gpuStatus();
  if (size == 0)
    size = (gpu ? sentencesPerGpuLane : std::max(sentencesPerCore, rowsPerCore / beamSize)) *
           device.lanes();
  if (!gpu)
    return {.size = size};

  // Each lane has two caches, and as much again as one of them is left for its activations. The
  // margin is for rounding a cache's rows up to the granule.
  const std::size_t share = gpu->freeBytes / 3 / device.lanes();
  const std::size_t cacheBytes = std::min({share, gpu->largestBuffer, indexableBytes}) / 16 * 15;
  return {.size = size,
          .encodeTokens = gpuEncodeTokens,
          .cacheBytes = static_cast<std::int64_t>(cacheBytes)};
}

} // namespace heddle::runtime
