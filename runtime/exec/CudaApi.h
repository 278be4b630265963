#pragma once

#include "runtime/exec/GpuDriver.h"

#include <cstddef>
#include <cstdint>

/// The part of cuda.h that the runtime uses, without the prefixes. It needs CUDA 11.4.
namespace heddle::runtime::cuda {

using Result = int;
using Address = std::uint64_t;
using Context = struct OpaqueContext *;
using Module = struct OpaqueModule *;
using Function = struct OpaqueFunction *;
using Stream = struct OpaqueStream *;
using Graph = struct OpaqueGraph *;
using GraphExec = struct OpaqueGraphExec *;

constexpr Result success = 0, errorOutOfMemory = 2, errorNoDevice = 100;
constexpr int computeCapabilityMajor = 75, computeCapabilityMinor = 76;
constexpr int jitErrorLogBuffer = 5, jitErrorLogBufferSizeBytes = 6;
constexpr int maxDynamicSharedSizeBytes = 8;
constexpr unsigned streamNonBlocking = 1;
constexpr int streamCaptureModeRelaxed = 2;

struct Api {
  explicit Api(const char *library) : driver("CUDA", library, "install NVIDIA's driver") {}

  Driver driver;

  Result (*init)(unsigned flags) = driver.find("cuInit");
  Result (*getErrorString)(Result, const char **) = driver.find("cuGetErrorString");

  Result (*deviceGetCount)(int *) = driver.find("cuDeviceGetCount");
  Result (*deviceGet)(int *device, int ordinal) = driver.find("cuDeviceGet");
  Result (*deviceGetName)(char *, int size, int device) = driver.find("cuDeviceGetName");
  Result (*deviceGetAttribute)(int *, int attribute,
                               int device) = driver.find("cuDeviceGetAttribute");

  Result (*primaryCtxRetain)(Context *, int device) = driver.find("cuDevicePrimaryCtxRetain");
  Result (*primaryCtxRelease)(int device) = driver.find("cuDevicePrimaryCtxRelease_v2");
  Result (*ctxPushCurrent)(Context) = driver.find("cuCtxPushCurrent_v2");
  Result (*ctxPopCurrent)(Context *) = driver.find("cuCtxPopCurrent_v2");

  Result (*memGetInfo)(std::size_t *free, std::size_t *total) = driver.find("cuMemGetInfo_v2");
  Result (*memAlloc)(Address *, std::size_t) = driver.find("cuMemAlloc_v2");
  Result (*memFree)(Address) = driver.find("cuMemFree_v2");
  Result (*memAllocHost)(void **, std::size_t) = driver.find("cuMemAllocHost_v2");
  Result (*memFreeHost)(void *) = driver.find("cuMemFreeHost");
  Result (*memcpyHtoDAsync)(Address, const void *, std::size_t,
                            Stream) = driver.find("cuMemcpyHtoDAsync_v2");
  Result (*memcpyDtoHAsync)(void *, Address, std::size_t,
                            Stream) = driver.find("cuMemcpyDtoHAsync_v2");

  Result (*moduleLoadDataEx)(Module *, const void *image, unsigned count, int *options,
                             void **values) = driver.find("cuModuleLoadDataEx");
  Result (*moduleUnload)(Module) = driver.find("cuModuleUnload");
  Result (*moduleGetFunction)(Function *, Module,
                              const char *) = driver.find("cuModuleGetFunction");
  Result (*funcSetAttribute)(Function, int attribute,
                             int value) = driver.find("cuFuncSetAttribute");
  Result (*launchKernel)(Function, unsigned blocksX, unsigned blocksY, unsigned blocksZ,
                         unsigned threadsX, unsigned threadsY, unsigned threadsZ,
                         unsigned sharedBytes, Stream, void **arguments,
                         void **extra) = driver.find("cuLaunchKernel");

  Result (*streamCreate)(Stream *, unsigned flags) = driver.find("cuStreamCreate");
  Result (*streamDestroy)(Stream) = driver.find("cuStreamDestroy_v2");
  Result (*streamSynchronize)(Stream) = driver.find("cuStreamSynchronize");
  Result (*streamBeginCapture)(Stream, int mode) = driver.find("cuStreamBeginCapture_v2");
  Result (*streamEndCapture)(Stream, Graph *) = driver.find("cuStreamEndCapture");

  Result (*graphInstantiateWithFlags)(GraphExec *, Graph, unsigned long long flags) =
      driver.find("cuGraphInstantiateWithFlags");
  Result (*graphLaunch)(GraphExec, Stream) = driver.find("cuGraphLaunch");
  Result (*graphDestroy)(Graph) = driver.find("cuGraphDestroy");
  Result (*graphExecDestroy)(GraphExec) = driver.find("cuGraphExecDestroy");
};

} // namespace heddle::runtime::cuda
