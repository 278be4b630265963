#include "tests/runtime/exec/FakeCuda.h"

#include "runtime/Program.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

heddle::runtime::fake::Cuda heddle::runtime::fake::cuda;

namespace {

using heddle::runtime::fake::cuda;

constexpr int invalidValue = 1, outOfMemory = 2, noDevice = 100, invalidContext = 201,
              invalidPtx = 218, launchFailed = 719, captureUnsupported = 900;

using Graph = std::vector<std::function<int()>>;

struct Stream {
  Graph queued;
  std::optional<Graph> capture;
};

/// It is also its one kernel.
struct Module {
  unsigned sharedLimit = 48 << 10;
};

std::mutex mutex;
thread_local int contextsPushed = 0;
int captures = 0;
std::map<const char *, std::size_t> pinned;
std::map<std::uint64_t, std::size_t> allocated;

/// The body of a call that needs a context.
template <class Body>
int inContext(Body body) {
  const std::scoped_lock lock(mutex);
  return contextsPushed > 0 ? body() : invalidContext;
}

/// The body of a call that may wait for every stream.
template <class Body>
int outsideCapture(Body body) {
  return inContext([&] { return captures > 0 ? captureUnsupported : body(); });
}

template <class Object>
int create(Object **result, Object object = {}) {
  ++cuda.objects;
  *result = new Object(std::move(object));
  return 0;
}

template <class Object>
int destroy(Object *object) {
  return inContext([&] {
    --cuda.objects;
    delete object;
    return 0;
  });
}

template <class Start>
bool within(const std::map<Start, std::size_t> &blocks, Start start, std::size_t size) {
  return std::ranges::any_of(blocks, [&](const auto &block) {
    return start >= block.first && start + size <= block.first + block.second;
  });
}

int copy(void *to, const void *from, std::size_t size, const void *host, std::uint64_t device,
         Stream *stream) {
  return inContext([&] {
    if (!within(pinned, static_cast<const char *>(host), size) || !within(allocated, device, size))
      return invalidValue;
    stream->queued.emplace_back([=] {
      std::memcpy(to, from, size);
      return 0;
    });
    return 0;
  });
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): these are NVIDIA's.
extern "C" {

int cuInit(unsigned) { return cuda.devices > 0 ? 0 : noDevice; }
int cuGetErrorString(int, const char **text) {
  *text = "refused";
  return 0;
}
int cuDeviceGetCount(int *count) {
  *count = cuda.devices;
  return 0;
}
int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return 0;
}
int cuDeviceGetName(char *name, int size, int) {
  std::strncpy(name, "Fake GPU", size);
  return 0;
}
int cuDeviceGetAttribute(int *value, int attribute, int) {
  *value = attribute == 75 ? cuda.major : cuda.minor;
  return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int) {
  ++cuda.objects;
  *context = &cuda;
  return 0;
}
int cuDevicePrimaryCtxRelease_v2(int) {
  --cuda.objects;
  return 0;
}
int cuCtxPushCurrent_v2(void *) {
  ++contextsPushed;
  return 0;
}
int cuCtxPopCurrent_v2(void **) {
  --contextsPushed;
  return 0;
}

int cuMemGetInfo_v2(std::size_t *free, std::size_t *total) {
  return inContext([&] {
    *free = *total = cuda.freeBytes;
    return 0;
  });
}
int cuMemAlloc_v2(std::uint64_t *address, std::size_t size) {
  return outsideCapture([&] {
    if (size == 0 || size > cuda.freeBytes)
      return size == 0 ? invalidValue : outOfMemory;
    *address = std::bit_cast<std::uint64_t>(std::aligned_alloc(512, (size + 511) / 512 * 512));
    cuda.freeBytes -= allocated[*address] = size;
    ++cuda.allocations;
    ++cuda.objects;
    return 0;
  });
}
int cuMemFree_v2(std::uint64_t address) {
  return outsideCapture([&] {
    cuda.freeBytes += allocated.extract(address).mapped();
    std::free(std::bit_cast<void *>(address));
    --cuda.objects;
    return 0;
  });
}
int cuMemAllocHost_v2(void **memory, std::size_t size) {
  return outsideCapture([&] {
    *memory = std::malloc(size);
    pinned[static_cast<char *>(*memory)] = size;
    ++cuda.objects;
    return 0;
  });
}
int cuMemFreeHost(void *memory) {
  return outsideCapture([&] {
    cuda.objects -= static_cast<int>(pinned.erase(static_cast<char *>(memory)));
    std::free(memory);
    return 0;
  });
}
int cuMemcpyHtoDAsync_v2(std::uint64_t to, const void *from, std::size_t size, Stream *stream) {
  return copy(std::bit_cast<void *>(to), from, size, from, to, stream);
}
int cuMemcpyDtoHAsync_v2(void *to, std::uint64_t from, std::size_t size, Stream *stream) {
  return copy(to, std::bit_cast<void *>(from), size, to, from, stream);
}

int cuModuleLoadDataEx(Module **module, const char *code, unsigned, int *, void **values) {
  return outsideCapture([&] {
    if (!std::string_view(code).starts_with(heddle::runtime::fake::ptx)) {
      std::strncpy(static_cast<char *>(values[0]), "line 1: syntax error",
                   std::bit_cast<std::size_t>(values[1]));
      return invalidPtx;
    }
    ++cuda.modulesLoaded;
    return create(module);
  });
}
int cuModuleUnload(Module *module) { return destroy(module); }
int cuModuleGetFunction(Module **kernel, Module *module, const char *) {
  *kernel = module;
  return 0;
}
int cuFuncSetAttribute(Module *kernel, int, int bytes) {
  return inContext([&] {
    kernel->sharedLimit = bytes;
    return 0;
  });
}
int cuLaunchKernel(Module *kernel, unsigned blocks, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned sharedBytes, Stream *stream, void **arguments, void **) {
  return inContext([&] {
    if (blocks == 0 || sharedBytes > kernel->sharedLimit)
      return invalidValue;
    (stream->capture ? *stream->capture : stream->queued)
        .emplace_back([function = *static_cast<heddle_function *>(arguments[0]),
                       context = *static_cast<heddle_context *>(arguments[1]),
                       call = *static_cast<heddle_call *>(arguments[2])]() mutable {
          return function(&context, &call);
        });
    return 0;
  });
}

int cuStreamCreate(Stream **stream, unsigned) {
  return inContext([&] { return create(stream); });
}
int cuStreamDestroy_v2(Stream *stream) { return destroy(stream); }
int cuStreamSynchronize(Stream *stream) {
  return inContext([&] {
    if (stream->capture)
      return captureUnsupported;
    ++cuda.waits;
    for (const auto &work : std::exchange(stream->queued, {}))
      if (work() != 0)
        return launchFailed;
    return 0;
  });
}
int cuStreamBeginCapture_v2(Stream *stream, int) {
  return inContext([&] {
    ++captures;
    stream->capture.emplace();
    return 0;
  });
}
int cuStreamEndCapture(Stream *stream, Graph **graph) {
  return inContext([&] {
    --captures;
    return create(graph, std::exchange(stream->capture, std::nullopt).value());
  });
}

int cuGraphInstantiateWithFlags(Graph **executable, Graph *graph, unsigned long long) {
  return inContext([&] {
    ++cuda.graphsMade;
    return create(executable, *graph);
  });
}
int cuGraphLaunch(Graph *graph, Stream *stream) {
  return inContext([&] {
    ++cuda.graphLaunches;
    stream->queued.insert(stream->queued.end(), graph->begin(), graph->end());
    return 0;
  });
}
int cuGraphDestroy(Graph *graph) { return destroy(graph); }
int cuGraphExecDestroy(Graph *graph) { return destroy(graph); }

} // extern "C"
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
