#include "runtime/exec/OpenDevice.h"

#include "runtime/exec/Device.h"
#include "runtime/exec/GpuDriver.h"
#include "runtime/exec/OpenClGpu.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <array>
#include <vector>

namespace heddle::runtime {
namespace {

using namespace opencl;

/// An address is a buffer's number, from 1, above this many bits of offset.
constexpr int offsetBits = 40;

class OpenClDevice final : public Device {
public:
  OpenClDevice(const heddle_program &program, const char *library)
      : gpu(library),
        status{.name = gpu.text(CL_DEVICE_NAME),
               .freeBytes = gpu.number<std::uint64_t>(CL_DEVICE_GLOBAL_MEM_SIZE),
               .largestBuffer = gpu.number<std::uint64_t>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)} {
    cl_int result = CL_SUCCESS;
    queue = {gpu.api.createCommandQueue(gpu.context(), gpu.id(), 0, &result),
             gpu.api.releaseCommandQueue};
    check(result, "create a queue");
    weightsBuffer = allocate(program.weights.size, Use::Dense);
    upload(weights(), std::as_bytes(std::span(program.weights.data, program.weights.size)));
  }
  ~OpenClDevice() override { gpu.api.finish(queue.get()); }

  Buffer allocate(std::uint64_t size, Use use) override;
  void upload(heddle_address to, std::span<const std::byte> from) override;
  void download(std::span<std::byte> to, heddle_address from) override;
  void run(heddle_function function, const heddle_call &call) override {
    forEachLaunch(function, call, [this](const heddle_launch &next) { launch(next); });
  }
  [[nodiscard]] heddle_address weights() const override { return weightsBuffer.address(); }
  [[nodiscard]] std::optional<GpuStatus> gpuStatus() const override { return status; }

private:
  struct Allocation {
    Owned<cl_mem> memory;
    std::size_t size = 0;
  };
  struct Place {
    cl_mem memory;
    /// `room` is the bytes from `offset` to the buffer's end.
    std::size_t offset, room;
  };

  void release(heddle_address address, std::size_t size) noexcept override;
  [[nodiscard]] Place locate(heddle_address address) const;
  cl_mem view(const heddle_argument &argument);
  void launch(const heddle_launch &launch);
  void checkQueued(cl_int result, std::string_view action) const;

  Gpu gpu;
  /// OpenCL does not tell what other programs use, so `freeBytes` counts only these buffers.
  GpuStatus status;
  Owned<cl_command_queue> queue;
  std::vector<Allocation> allocations;
  /// The sub-buffers of the launch being made.
  std::vector<Owned<cl_mem>> views;
  Buffer weightsBuffer;
};

Buffer OpenClDevice::allocate(std::uint64_t size, Use /*use*/) {
  size = std::max<std::size_t>(size, 1);
  const std::size_t available = std::min(status.freeBytes, status.largestBuffer);
  if (size > available)
    throwOutOfMemory(status.name, size, available);
  cl_int result = CL_SUCCESS;
  Owned<cl_mem> memory(
      gpu.api.createBuffer(gpu.context(), CL_MEM_READ_WRITE, size, nullptr, &result),
      gpu.api.releaseMemObject);
  if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
    throw OutOfMemory("too little memory on {}: it refused {} MiB", status.name, mebibytes(size));
  check(result, "allocate memory");

  auto vacant = std::ranges::find(allocations, 0, &Allocation::size);
  if (vacant == allocations.end())
    vacant = allocations.emplace(vacant);
  *vacant = {.memory = std::move(memory), .size = size};
  status.freeBytes -= size;
  const heddle_address number = vacant - allocations.begin() + 1;
  return {*this, number << offsetBits, size};
}

void OpenClDevice::release(heddle_address address, std::size_t size) noexcept {
  // The driver keeps the memory until the kernels that use it have run.
  allocations[(address >> offsetBits) - 1] = {};
  status.freeBytes += size;
}

OpenClDevice::Place OpenClDevice::locate(heddle_address address) const {
  const std::size_t index = (address >> offsetBits) - 1;
  const std::size_t offset = address & ((heddle_address{1} << offsetBits) - 1);
  if (index >= allocations.size() || offset >= allocations[index].size)
    throw Error("address {:#x} is in none of the device's buffers", address);
  const Allocation &allocation = allocations[index];
  return {.memory = allocation.memory.get(), .offset = offset, .room = allocation.size - offset};
}

/// Most drivers find the memory for a buffer only when a command first uses it.
void OpenClDevice::checkQueued(cl_int result, std::string_view action) const {
  if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    throw OutOfMemory(
        "too little memory on {}: {} MiB are wanted in all; a smaller batch needs less",
        status.name,
        mebibytes(gpu.number<std::uint64_t>(CL_DEVICE_GLOBAL_MEM_SIZE) - status.freeBytes));
  check(result, action);
}

void OpenClDevice::upload(heddle_address to, std::span<const std::byte> from) {
  if (from.empty())
    return;
  const Place place = locate(to);
  checkQueued(gpu.api.enqueueWriteBuffer(queue.get(), place.memory, /*blocking=*/1, place.offset,
                                         from.size(), from.data(), 0, nullptr, nullptr),
              "copy to the device");
  status.uploadedBytes += std::ssize(from);
}

void OpenClDevice::download(std::span<std::byte> to, heddle_address from) {
  if (to.empty()) {
    checkQueued(gpu.api.finish(queue.get()), "run the model");
    return;
  }
  const Place place = locate(from);
  checkQueued(gpu.api.enqueueReadBuffer(queue.get(), place.memory, /*blocking=*/1, place.offset,
                                        to.size(), to.data(), 0, nullptr, nullptr),
              "run the model and copy its results");
  status.downloadedBytes += std::ssize(to);
}

cl_mem OpenClDevice::view(const heddle_argument &argument) {
  if (argument.buffer == 0)
    return nullptr;
  // No larger than asked for, since a write to sub-buffers that overlap is undefined.
  const Place place = locate(argument.buffer);
  const cl_buffer_region region{.origin = place.offset,
                                .size = std::clamp<std::size_t>(argument.size, 1, place.room)};
  cl_int result = CL_SUCCESS;
  views.emplace_back(gpu.api.createSubBuffer(place.memory, CL_MEM_READ_WRITE,
                                             CL_BUFFER_CREATE_TYPE_REGION, &region, &result),
                     gpu.api.releaseMemObject);
  if (result != CL_SUCCESS)
    checkQueued(result, fmt::format("make a sub-buffer at offset {}", place.offset));
  return views.back().get();
}

void OpenClDevice::launch(const heddle_launch &launch) {
  cl_kernel kernel = gpu.kernel(launch);
  unsigned index = 0;
  const auto pass = [&](std::size_t size, const void *value) {
    if (const cl_int result = gpu.api.setKernelArg(kernel, index, size, value);
        result != CL_SUCCESS)
      check(result, fmt::format("set argument {} of kernel {}", index, launch.entry));
    ++index;
  };
  for (const heddle_argument &argument : std::span(launch.arguments, launch.argument_count)) {
    if (argument.scalar != nullptr) {
      pass(argument.size, argument.scalar);
    } else {
      cl_mem memory = view(argument);
      pass(sizeof(cl_mem), static_cast<const void *>(&memory));
    }
  }
  // Local memory cannot be empty.
  pass(std::max(launch.shared_bytes, 1), nullptr);

  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    local[axis] = launch.threads[axis];
    global[axis] = local[axis] * launch.blocks[axis];
  }
  const cl_int result = gpu.api.enqueueNdRangeKernel(
      queue.get(), kernel, local.size(), nullptr, global.data(), local.data(), 0, nullptr, nullptr);
  views.clear();
  if (result != CL_SUCCESS)
    checkQueued(result, "launch " + describe(launch));
}

} // namespace

std::unique_ptr<Device> openOpenClDevice(const heddle_program &program, const char *library) {
  return std::make_unique<OpenClDevice>(program, library);
}

} // namespace heddle::runtime
