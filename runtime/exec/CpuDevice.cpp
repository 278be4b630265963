#include "runtime/exec/CpuDevice.h"

#include "runtime/exec/Thread.h"
#include "runtime/support/Error.h"
#include "runtime/support/Pages.h"

#include <algorithm>
#include <bit>
#include <chrono>

namespace heddle::runtime {
namespace {

std::byte *pointer(heddle_address address) { return std::bit_cast<std::byte *>(address); }

struct Context : heddle_context {
  /// Null if kernels are not to be split.
  ThreadPool *pool;
};

int parallelFor(heddle_context *context, heddle_loop_body task, int first, int count,
                std::uint8_t *closure) {
  if (ThreadPool *pool = static_cast<Context *>(context)->pool; pool != nullptr && count > 1)
    return pool->parallelFor(context, task, first, count, closure);
  for (int index = first; index < first + count; ++index)
    if (const int status = task(context, index, closure); status != 0)
      return status;
  return 0;
}

void runWith(ThreadPool *pool, heddle_function function, const heddle_call &call) {
  Context context{{.parallel_for = parallelFor, .launch = nullptr}, pool};
  const FlushDenormals flush;
  if (const int status = function(&context, &call); status != 0)
    throw Error("the model's code failed with status {}", status);
}

} // namespace

CpuDevice::CpuDevice(const heddle_program &program, int threads)
    : weightBytes(std::as_bytes(std::span(program.weights.data, program.weights.size))),
      weightsAreConstant(program.training == nullptr), pool(threads) {}

heddle_address CpuDevice::weights() const {
  return std::bit_cast<heddle_address>(weightBytes.data());
}

Buffer CpuDevice::allocate(std::uint64_t size, Use use) {
  // A dense buffer wastes at most one huge page; a sparse one would waste one in each place.
  const bool huge = use == Use::Dense && size >= hugePage / 2;
  size = roundUpToHugePage(std::max<std::size_t>(size, 1));
  std::byte *start = allocatePages(size);
  if (start == nullptr)
    throw OutOfMemory("out of memory: cannot reserve {} MiB", size >> 20);
  preferHugePages({start, size}, huge);
  return {*this, std::bit_cast<heddle_address>(start), size};
}

void CpuDevice::advise(const Buffer &buffer, Use use) {
  preferHugePages({pointer(buffer.address()), buffer.size()}, use == Use::Dense);
}

void CpuDevice::release(heddle_address address, std::size_t size) noexcept {
  freePages({pointer(address), size});
}

void CpuDevice::upload(heddle_address to, std::span<const std::byte> from) {
  std::ranges::copy(from, pointer(to));
}

void CpuDevice::download(std::span<std::byte> to, heddle_address from) {
  std::copy_n(pointer(from), to.size(), to.data());
}

std::byte *CpuDevice::inPlace(heddle_address address) const { return pointer(address); }

void CpuDevice::run(heddle_function function, const heddle_call &call) {
  std::unique_lock lease(poolInUse, std::defer_lock);
  if (pool.size() == 1 || busyLanes > 1 || !lease.try_lock()) {
    runWith(nullptr, function, call);
    return;
  }
  pool.use(governor.threads());
  const auto start = std::chrono::steady_clock::now();
  const ThreadClocks before = ThreadClocks::now();
  runWith(governor.threads() > 1 ? &pool : nullptr, function, call);
  const double share = ThreadClocks::now().shareRunningSince(before);
  const Governor::Duration wall = std::chrono::steady_clock::now() - start;
  governor.record(wall, std::chrono::duration_cast<Governor::Duration>(wall * share));
}

void CpuDevice::runRecurring(heddle_function function, const heddle_call &call) {
  // A step of few rows waits for its weights, and less long if they are in huge pages. Weights far
  // larger than the caches gain nothing, and nor would the end of a batch make up for the copying.
  constexpr int fewRows = 8, stepsWorthCopying = 256;
  constexpr std::size_t mostBytes = std::size_t{128} << 20;
  if (call.rows[HEDDLE_TARGET] > fewRows)
    stepsOfFewRows = 0;
  else if (++stepsOfFewRows == stepsWorthCopying && weightsAreConstant &&
           weightBytes.size() <= mostBytes)
    moveToHugePages(weightBytes);
  run(function, call);
}

} // namespace heddle::runtime
