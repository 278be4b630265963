#include "runtime/exec/OpenDevice.h"

#include "runtime/exec/CudaQueue.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace heddle::runtime {
namespace {

using Current = cuda::Gpu::Current;

/// What the lanes have in common.
struct Shared {
  explicit Shared(const char *library) : gpu(library) {}

  cuda::Gpu gpu;
  heddle_address weights = 0;
  std::atomic<std::int64_t> uploaded = 0, downloaded = 0;
};

/// The GPU, as seen through one stream.
class Lane : public Device {
public:
  explicit Lane(std::shared_ptr<Shared> common)
      : shared(std::move(common)), gpu(shared->gpu), queue(gpu) {}

  Buffer allocate(std::uint64_t size, Use /*use*/) override {
    const Current current(gpu);
    size = std::max<std::size_t>(size, 1);
    return {*this, gpu.allocate(size), size};
  }

  void upload(heddle_address to, std::span<const std::byte> from) override {
    const Current current(gpu);
    queue.upload(to, from);
    shared->uploaded += std::ssize(from);
  }

  void beginDownload(std::span<std::byte> to, heddle_address from) override {
    const Current current(gpu);
    queue.download(to, from);
    shared->downloaded += std::ssize(to);
  }

  void download(std::span<std::byte> to, heddle_address from) override {
    beginDownload(to, from);
    wait();
  }

  void run(heddle_function function, const heddle_call &call) override {
    const Current current(gpu);
    queue.run(function, call);
  }

  void runRecurring(heddle_function function, const heddle_call &call) override {
    if (call.observer != nullptr) { // It would hear nothing of a replay.
      run(function, call);
      return;
    }
    const Current current(gpu);
    queue.replay(function, call);
  }

  /// Eight sizes to each doubling, which wastes at most an eighth.
  [[nodiscard]] int stepRows(int rows) const override {
    const int granule = std::max(static_cast<int>(std::bit_floor<unsigned>(rows)) / 8, 1);
    return (rows + granule - 1) / granule * granule;
  }

  [[nodiscard]] heddle_address weights() const override { return shared->weights; }

  [[nodiscard]] std::optional<GpuStatus> gpuStatus() const override {
    const Current current(gpu);
    const std::size_t free = gpu.freeMemory();
    return GpuStatus{.name = gpu.name(),
                     .freeBytes = free,
                     .largestBuffer = free,
                     .uploadedBytes = shared->uploaded,
                     .downloadedBytes = shared->downloaded};
  }

protected:
  void wait() {
    const Current current(gpu);
    queue.wait();
  }

private:
  void release(heddle_address address, std::size_t /*size*/) noexcept override {
    queue.drain();
    const Current current(gpu);
    gpu.release(address);
  }

  std::shared_ptr<Shared> shared;
  cuda::Gpu &gpu;
  cuda::Queue queue;
};

/// The first lane, which owns the weights and the second.
class CudaDevice final : public Lane {
public:
  CudaDevice(const std::shared_ptr<Shared> &common, const heddle_program &program, int threads)
      : Lane(common), weightsBuffer(allocate(program.weights.size, Use::Dense)),
        second(threads > 1 ? std::make_unique<Lane>(common) : nullptr) {
    common->weights = weightsBuffer.address();
    upload(weights(), std::as_bytes(std::span(program.weights.data, program.weights.size)));
    // The second lane's stream is not ordered after this one.
    wait();
  }

  [[nodiscard]] int lanes() const override { return second ? 2 : 1; }
  Device &lane(int index) override { return index == 0 ? *this : *second; }

private:
  Buffer weightsBuffer;
  std::unique_ptr<Lane> second;
};

} // namespace

std::unique_ptr<Device> openCudaDevice(const heddle_program &program, int threads,
                                       const char *library) {
  return std::make_unique<CudaDevice>(std::make_shared<Shared>(library), program, threads);
}

} // namespace heddle::runtime
