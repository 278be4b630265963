#include "runtime/exec/CudaGpu.h"

#include "runtime/exec/Device.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <vector>

namespace heddle::runtime::cuda {
namespace {

/// The compute capability that the PTX is written for.
constexpr std::pair oldestCapability{7, 5};

} // namespace

Gpu::Current::Current(const Gpu &gpu) noexcept
    : gpu(gpu), pushed(gpu.api.ctxPushCurrent(gpu.context.get()) == success) {}

Gpu::Current::~Current() {
  Context popped = nullptr;
  if (pushed)
    gpu.api.ctxPopCurrent(&popped);
}

Gpu::Gpu(const char *library) : api(library) {
  const int device = chooseDevice();
  Context primary = nullptr;
  check(api.primaryCtxRetain(&primary, device), "open " + deviceName);
  context = {primary, [this, device](Context) { api.primaryCtxRelease(device); }};
}

int Gpu::chooseDevice() {
  int count = 0;
  if (const Result result = api.init(0); result != errorNoDevice) {
    check(result, "start");
    check(api.deviceGetCount(&count), "count the GPUs");
  }
  if (count == 0)
    throw Error("no CUDA device: the driver finds no GPU; see nvidia-smi and CUDA_VISIBLE_DEVICES, "
                "or build the model with --device cpu");

  std::vector<std::string> tooOld;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> text{};
    constexpr std::string_view action = "describe a GPU";
    check(api.deviceGet(&device, ordinal), action);
    check(api.deviceGetName(text.data(), text.size() - 1, device), action);
    check(api.deviceGetAttribute(&major, computeCapabilityMajor, device), action);
    check(api.deviceGetAttribute(&minor, computeCapabilityMinor, device), action);
    deviceName = text.data();
    if (std::pair(major, minor) >= oldestCapability)
      return device;
    tooOld.push_back(fmt::format("{} has {}.{}", deviceName, major, minor));
  }
  throw Error("the GPU is too old: the model needs compute capability {}.{}, and {}; build it with "
              "--device opencl or --device cpu",
              oldestCapability.first, oldestCapability.second, fmt::join(tooOld, ", "));
}

const char *Gpu::describe(Result result) const {
  const char *text = nullptr;
  return api.getErrorString(result, &text) == success ? text : "unknown error";
}

void Gpu::check(Result result, std::string_view action) const {
  if (result != success)
    throw Error("CUDA failed to {}: {} (error {})", action, describe(result), result);
}

std::size_t Gpu::freeMemory() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(api.memGetInfo(&free, &total), "measure the GPU's memory");
  return free;
}

Address Gpu::allocate(std::size_t size) {
  const std::scoped_lock lock(mutex);
  Address address = 0;
  const Result result = api.memAlloc(&address, size);
  if (result == errorOutOfMemory)
    throwOutOfMemory(deviceName, size, freeMemory());
  check(result, "allocate memory");
  return address;
}

void Gpu::release(Address address) noexcept {
  const std::scoped_lock lock(mutex);
  api.memFree(address);
}

Owned<void *> Gpu::allocatePinned(std::size_t size) {
  const std::scoped_lock lock(mutex);
  void *memory = nullptr;
  check(api.memAllocHost(&memory, size), "pin host memory");
  return own(memory, api.memFreeHost);
}

Owned<Module> Gpu::compile(const heddle_launch &launch) {
  std::array<char, 4096> log{};
  std::array options{jitErrorLogBuffer, jitErrorLogBufferSizeBytes};
  std::array<void *, 2> values{log.data(), std::bit_cast<void *>(log.size() - 1)};
  Module module = nullptr;
  const Result result =
      api.moduleLoadDataEx(&module, launch.code, options.size(), options.data(), values.data());
  if (result != success)
    throw Error("CUDA failed to compile kernel {}: {} (error {}){}{}", launch.entry,
                describe(result), result, log.front() != 0 ? "\n" : "", log.data());
  return own(module, api.moduleUnload);
}

Function Gpu::kernel(const heddle_launch &launch) {
  const std::scoped_lock lock(mutex);
  Kernel &kernel = kernels[{launch.code, launch.entry}];
  if (kernel.function == nullptr) {
    Owned<Module> &module = modules[launch.code];
    if (!module)
      module = compile(launch);
    Function function = nullptr;
    check(api.moduleGetFunction(&function, module.get(), launch.entry),
          fmt::format("find kernel {}", launch.entry));
    kernel.function = function;
  }
  // The default limit is 48 KB less the kernel's static share, so any amount may be over it.
  if (launch.shared_bytes > kernel.sharedBytes) {
    check(
        api.funcSetAttribute(kernel.function, maxDynamicSharedSizeBytes, launch.shared_bytes),
        fmt::format("give kernel {} {} bytes of shared memory", launch.entry, launch.shared_bytes));
    kernel.sharedBytes = launch.shared_bytes;
  }
  return kernel.function;
}

Owned<GraphExec> Gpu::capture(Stream stream, const std::function<void()> &queue) {
  Graph recorded = nullptr;
  {
    const std::scoped_lock lock(mutex);
    // The other modes would forbid calls that have nothing to do with this stream.
    check(api.streamBeginCapture(stream, streamCaptureModeRelaxed), "begin a graph");
    try {
      queue();
    } catch (...) {
      if (api.streamEndCapture(stream, &recorded) == success)
        api.graphDestroy(recorded);
      throw;
    }
    check(api.streamEndCapture(stream, &recorded), "end a graph");
  }
  const Owned<Graph> graph = own(recorded, api.graphDestroy);
  GraphExec executable = nullptr;
  check(api.graphInstantiateWithFlags(&executable, graph.get(), 0), "instantiate a graph");
  return own(executable, api.graphExecDestroy);
}

} // namespace heddle::runtime::cuda
