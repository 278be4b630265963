#include "runtime/exec/OpenClGpu.h"

#include "runtime/support/Error.h"

#include <vector>

namespace heddle::runtime::opencl {
namespace {

/// Calls one of the queries that are asked for a size first, and then for the text.
template <class Query>
std::string readText(Query query) {
  std::size_t size = 0;
  query(0, nullptr, &size);
  std::string text(size, '\0');
  query(size, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

} // namespace

void check(cl_int result, std::string_view action) {
  if (result != CL_SUCCESS)
    throw Error("OpenCL failed to {}: error {}", action, result);
}

Gpu::Gpu(const char *library) : api(library), device(chooseDevice()) {
  if (const std::string version = text(CL_DEVICE_VERSION); version < "OpenCL 1.2")
    throw Error("the device is too old: the model needs OpenCL 1.2, and {} has {}",
                text(CL_DEVICE_NAME), version);
  if (const auto alignment = number<std::uint32_t>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
      alignment > HEDDLE_BUFFER_ALIGNMENT)
    throw Error("{} needs buffers aligned to {} bytes, and the model's are aligned to {}",
                text(CL_DEVICE_NAME), alignment, int{HEDDLE_BUFFER_ALIGNMENT});

  cl_int result = CL_SUCCESS;
  ownContext = {api.createContext(nullptr, 1, &device, nullptr, nullptr, &result),
                api.releaseContext};
  check(result, "open " + text(CL_DEVICE_NAME));
}

cl_device_id Gpu::chooseDevice() const {
  // Having no platform or no device is reported as a failure, which leaves the outputs alone.
  unsigned count = 0;
  api.getPlatformIds(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0)
    check(api.getPlatformIds(count, platforms.data(), nullptr), "list its platforms");
  for (const cl_device_type type :
       {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}})
    for (cl_platform_id platform : platforms)
      if (cl_device_id found = nullptr;
          api.getDeviceIds(platform, type, 1, &found, nullptr) == CL_SUCCESS)
        return found;
  throw Error("no OpenCL device; install the GPU's OpenCL driver, or build the model with "
              "--device cpu");
}

std::string Gpu::text(unsigned what) const {
  return readText([&](std::size_t room, char *to, std::size_t *size) {
    api.getDeviceInfo(device, what, room, to, size);
  });
}

Owned<cl_program> Gpu::compile(const heddle_launch &launch) const {
  cl_int result = CL_SUCCESS;
  const char *code = launch.code;
  Owned<cl_program> program(api.createProgramWithSource(context(), 1, &code, nullptr, &result),
                            api.releaseProgram);
  check(result, fmt::format("load kernel {}", launch.entry));

  // Halide's code tests these macros. Some drivers print warnings on standard error.
  const std::string options =
      fmt::format("-w -D MAX_CONSTANT_BUFFER_SIZE={} -D MAX_CONSTANT_ARGS={}",
                  number<std::uint64_t>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                  number<std::uint32_t>(CL_DEVICE_MAX_CONSTANT_ARGS));
  result = api.buildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (result != CL_SUCCESS)
    throw Error("OpenCL failed to compile kernel {}: error {}\n{}", launch.entry, result,
                readText([&](std::size_t room, char *to, std::size_t *size) {
                  api.getProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, room, to,
                                          size);
                }));
  return program;
}

cl_kernel Gpu::kernel(const heddle_launch &launch) {
  Owned<cl_kernel> &kernel = kernels[{launch.code, launch.entry}];
  if (kernel.get() == nullptr) {
    Owned<cl_program> &program = programs[launch.code];
    if (program.get() == nullptr)
      program = compile(launch);
    cl_int result = CL_SUCCESS;
    kernel = {api.createKernel(program.get(), launch.entry, &result), api.releaseKernel};
    check(result, fmt::format("find kernel {}", launch.entry));
  }
  return kernel.get();
}

} // namespace heddle::runtime::opencl
