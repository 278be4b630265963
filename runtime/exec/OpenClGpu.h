#pragma once

#include "runtime/Program.h"
#include "runtime/exec/GpuDriver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace heddle::runtime::opencl {

/// The functions that the runtime uses, from the loader that the machine has.
struct Api {
  explicit Api(const char *library)
      : driver("OpenCL", library, "install an OpenCL loader and the GPU's driver") {}

  Driver driver;
  decltype(&clGetPlatformIDs) getPlatformIds = driver.find("clGetPlatformIDs");
  decltype(&clGetDeviceIDs) getDeviceIds = driver.find("clGetDeviceIDs");
  decltype(&clGetDeviceInfo) getDeviceInfo = driver.find("clGetDeviceInfo");
  decltype(&clCreateContext) createContext = driver.find("clCreateContext");
  decltype(&clReleaseContext) releaseContext = driver.find("clReleaseContext");
  decltype(&clCreateCommandQueue) createCommandQueue = driver.find("clCreateCommandQueue");
  decltype(&clReleaseCommandQueue) releaseCommandQueue = driver.find("clReleaseCommandQueue");
  decltype(&clFinish) finish = driver.find("clFinish");
  decltype(&clCreateBuffer) createBuffer = driver.find("clCreateBuffer");
  decltype(&clCreateSubBuffer) createSubBuffer = driver.find("clCreateSubBuffer");
  decltype(&clReleaseMemObject) releaseMemObject = driver.find("clReleaseMemObject");
  decltype(&clEnqueueWriteBuffer) enqueueWriteBuffer = driver.find("clEnqueueWriteBuffer");
  decltype(&clEnqueueReadBuffer) enqueueReadBuffer = driver.find("clEnqueueReadBuffer");
  decltype(&clCreateProgramWithSource) createProgramWithSource =
      driver.find("clCreateProgramWithSource");
  decltype(&clBuildProgram) buildProgram = driver.find("clBuildProgram");
  decltype(&clGetProgramBuildInfo) getProgramBuildInfo = driver.find("clGetProgramBuildInfo");
  decltype(&clReleaseProgram) releaseProgram = driver.find("clReleaseProgram");
  decltype(&clCreateKernel) createKernel = driver.find("clCreateKernel");
  decltype(&clReleaseKernel) releaseKernel = driver.find("clReleaseKernel");
  decltype(&clSetKernelArg) setKernelArg = driver.find("clSetKernelArg");
  decltype(&clEnqueueNDRangeKernel) enqueueNdRangeKernel = driver.find("clEnqueueNDRangeKernel");
};

/// Owns one of the driver's objects.
template <class Handle>
class Owned {
public:
  Owned() = default;
  Owned(Handle handle, cl_int (*release)(Handle)) : owner(handle, Release{release}) {}
  [[nodiscard]] Handle get() const { return owner.get(); }

private:
  struct Release {
    cl_int (*function)(Handle);
    void operator()(Handle handle) const { function(handle); }
  };
  std::unique_ptr<std::remove_pointer_t<Handle>, Release> owner;
};

/// Throws Error unless `result` is success. `action` follows "failed to".
void check(cl_int result, std::string_view action);

/// An OpenCL device, its context and the kernels built in it.
class Gpu {
public:
  /// Opens the first GPU or, failing that, the first device of any kind.
  explicit Gpu(const char *library);

  [[nodiscard]] cl_device_id id() const { return device; }
  [[nodiscard]] cl_context context() const { return ownContext.get(); }

  /// `Number` must be the type that OpenCL gives `what`.
  template <class Number>
  [[nodiscard]] Number number(unsigned what) const {
    Number value = 0;
    check(api.getDeviceInfo(device, what, sizeof value, &value, nullptr), "describe the device");
    return value;
  }
  [[nodiscard]] std::string text(unsigned what) const;

  /// The kernel of a launch, compiled on first use.
  cl_kernel kernel(const heddle_launch &launch);

  const Api api;

private:
  [[nodiscard]] cl_device_id chooseDevice() const;
  [[nodiscard]] Owned<cl_program> compile(const heddle_launch &launch) const;

  cl_device_id device;
  Owned<cl_context> ownContext;
  std::map<const char *, Owned<cl_program>> programs;
  std::map<std::pair<const char *, const char *>, Owned<cl_kernel>> kernels;
};

} // namespace heddle::runtime::opencl
