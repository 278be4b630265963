#pragma once

#include "runtime/exec/Device.h"
#include "runtime/exec/ThreadPool.h"

#include <atomic>
#include <mutex>

namespace heddle::runtime {

/// The host itself. Weights are used where they are, and a page of a buffer costs nothing until it
/// is touched. Each thread is a lane; while only one is busy, its kernels are split among all,
/// or among as many as other processes leave room for.
class CpuDevice final : public Device {
public:
  CpuDevice(const heddle_program &program, int threads);

  Buffer allocate(std::uint64_t size, Use use) override;
  void advise(const Buffer &buffer, Use use) override;
  void upload(heddle_address to, std::span<const std::byte> from) override;
  void download(std::span<std::byte> to, heddle_address from) override;
  [[nodiscard]] std::byte *inPlace(heddle_address address) const override;
  void run(heddle_function function, const heddle_call &call) override;
  void runRecurring(heddle_function function, const heddle_call &call) override;
  [[nodiscard]] heddle_address weights() const override;
  [[nodiscard]] bool isGpu() const override { return false; }
  [[nodiscard]] int lanes() const override { return pool.size(); }
  void setBusyLanes(int count) override { busyLanes = count; }

private:
  void release(heddle_address address, std::size_t size) noexcept override;

  std::span<const std::byte> weightBytes;
  bool weightsAreConstant;
  std::atomic<std::int64_t> stepsOfFewRows = 0;
  std::atomic<int> busyLanes = 1;
  std::mutex poolInUse;
  ThreadPool pool;
  Governor governor{pool.size()};
};

} // namespace heddle::runtime
