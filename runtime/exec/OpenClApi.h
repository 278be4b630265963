#pragma once

#include "runtime/exec/Driver.h"

#include <cstddef>
#include <cstdint>

/// The part of OpenCL 1.2's cl.h that the runtime uses, without the prefixes.
namespace heddle::runtime::opencl {

using Result = std::int32_t;
using Flags = std::uint64_t;
using Platform = struct OpaquePlatform *;
using DeviceId = struct OpaqueDevice *;
using Context = struct OpaqueClContext *;
using Queue = struct OpaqueQueue *;
using Memory = struct OpaqueMemory *;
using Program = struct OpaqueProgram *;
using Kernel = struct OpaqueKernel *;
using Event = struct OpaqueEvent *;

struct Region {
  std::size_t origin, size;
};

constexpr Result success = 0, memObjectAllocationFailure = -4, outOfHostMemory = -6;
constexpr Flags deviceTypeGpu = 4, deviceTypeAll = 0xffffffff;
constexpr Flags memReadWrite = 1;
constexpr unsigned deviceMaxMemAllocSize = 0x1010, deviceMemBaseAddrAlign = 0x1019,
                   deviceGlobalMemSize = 0x101f, deviceMaxConstantBufferSize = 0x1020,
                   deviceMaxConstantArgs = 0x1021, deviceName = 0x102b, deviceVersion = 0x102f;
constexpr unsigned programBuildLog = 0x1183;
constexpr unsigned bufferCreateTypeRegion = 0x1220;

struct Api {
  explicit Api(const char *library)
      : driver("OpenCL", library, "install an OpenCL loader and the GPU's driver") {}

  Driver driver;

  Result (*getPlatformIds)(unsigned room, Platform *,
                           unsigned *count) = driver.find("clGetPlatformIDs");
  Result (*getDeviceIds)(Platform, Flags type, unsigned room, DeviceId *,
                         unsigned *count) = driver.find("clGetDeviceIDs");
  Result (*getDeviceInfo)(DeviceId, unsigned what, std::size_t room, void *,
                          std::size_t *size) = driver.find("clGetDeviceInfo");

  Context (*createContext)(const std::intptr_t *properties, unsigned count, const DeviceId *,
                           void (*notify)(const char *, const void *, std::size_t, void *),
                           void *data, Result *) = driver.find("clCreateContext");
  Result (*releaseContext)(Context) = driver.find("clReleaseContext");
  Queue (*createCommandQueue)(Context, DeviceId, Flags,
                              Result *) = driver.find("clCreateCommandQueue");
  Result (*releaseCommandQueue)(Queue) = driver.find("clReleaseCommandQueue");
  Result (*finish)(Queue) = driver.find("clFinish");

  Memory (*createBuffer)(Context, Flags, std::size_t, void *host,
                         Result *) = driver.find("clCreateBuffer");
  Memory (*createSubBuffer)(Memory, Flags, unsigned type, const void *region,
                            Result *) = driver.find("clCreateSubBuffer");
  Result (*releaseMemObject)(Memory) = driver.find("clReleaseMemObject");
  Result (*enqueueWriteBuffer)(Queue, Memory, unsigned blocking, std::size_t offset,
                               std::size_t size, const void *, unsigned waits, const Event *,
                               Event *) = driver.find("clEnqueueWriteBuffer");
  Result (*enqueueReadBuffer)(Queue, Memory, unsigned blocking, std::size_t offset,
                              std::size_t size, void *, unsigned waits, const Event *,
                              Event *) = driver.find("clEnqueueReadBuffer");

  Program (*createProgramWithSource)(Context, unsigned count, const char **,
                                     const std::size_t *sizes,
                                     Result *) = driver.find("clCreateProgramWithSource");
  Result (*buildProgram)(Program, unsigned count, const DeviceId *, const char *options,
                         void (*notify)(Program, void *),
                         void *data) = driver.find("clBuildProgram");
  Result (*getProgramBuildInfo)(Program, DeviceId, unsigned what, std::size_t room, void *,
                                std::size_t *size) = driver.find("clGetProgramBuildInfo");
  Result (*releaseProgram)(Program) = driver.find("clReleaseProgram");

  Kernel (*createKernel)(Program, const char *, Result *) = driver.find("clCreateKernel");
  Result (*releaseKernel)(Kernel) = driver.find("clReleaseKernel");
  Result (*setKernelArg)(Kernel, unsigned index, std::size_t,
                         const void *) = driver.find("clSetKernelArg");
  Result (*enqueueNdRangeKernel)(Queue, Kernel, unsigned dimensions, const std::size_t *offset,
                                 const std::size_t *global, const std::size_t *local,
                                 unsigned waits, const Event *,
                                 Event *) = driver.find("clEnqueueNDRangeKernel");
};

} // namespace heddle::runtime::opencl
