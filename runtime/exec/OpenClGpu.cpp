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

void check(Result result, std::string_view action) {
  if (result != success)
    throw Error("OpenCL failed to {}: error {}", action, result);
}

Gpu::Gpu(const char *library) : api(library), device(chooseDevice()) {
  if (const std::string version = text(deviceVersion); version < "OpenCL 1.2")
    throw Error("the device is too old: the model needs OpenCL 1.2, and {} has {}",
                text(deviceName), version);
  if (const auto alignment = number<std::uint32_t>(deviceMemBaseAddrAlign) / 8;
      alignment > HEDDLE_BUFFER_ALIGNMENT)
    throw Error("{} needs buffers aligned to {} bytes, and the model's are aligned to {}",
                text(deviceName), alignment, int{HEDDLE_BUFFER_ALIGNMENT});

  Result result = success;
  ownContext = {api.createContext(nullptr, 1, &device, nullptr, nullptr, &result),
                api.releaseContext};
  check(result, "open " + text(deviceName));
}

DeviceId Gpu::chooseDevice() const {
  // Having no platform or no device is reported as a failure, which leaves the outputs alone.
  unsigned count = 0;
  api.getPlatformIds(0, nullptr, &count);
  std::vector<Platform> platforms(count);
  if (count > 0)
    check(api.getPlatformIds(count, platforms.data(), nullptr), "list its platforms");
  for (const Flags type : {deviceTypeGpu, deviceTypeAll})
    for (Platform platform : platforms)
      if (DeviceId found = nullptr; api.getDeviceIds(platform, type, 1, &found, nullptr) == success)
        return found;
  throw Error("no OpenCL device; install the GPU's OpenCL driver, or build the model with "
              "--device cpu");
}

std::string Gpu::text(unsigned what) const {
  return readText([&](std::size_t room, char *to, std::size_t *size) {
    api.getDeviceInfo(device, what, room, to, size);
  });
}

Owned<Program> Gpu::compile(const heddle_launch &launch) const {
  Result result = success;
  const char *code = launch.code;
  Owned<Program> program(api.createProgramWithSource(context(), 1, &code, nullptr, &result),
                         api.releaseProgram);
  check(result, fmt::format("load kernel {}", launch.entry));

  // Halide's code tests these macros. Some drivers print warnings on standard error.
  const std::string options =
      fmt::format("-w -D MAX_CONSTANT_BUFFER_SIZE={} -D MAX_CONSTANT_ARGS={}",
                  number<std::uint64_t>(deviceMaxConstantBufferSize),
                  number<std::uint32_t>(deviceMaxConstantArgs));
  result = api.buildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (result != success)
    throw Error("OpenCL failed to compile kernel {}: error {}\n{}", launch.entry, result,
                readText([&](std::size_t room, char *to, std::size_t *size) {
                  api.getProgramBuildInfo(program.get(), device, programBuildLog, room, to, size);
                }));
  return program;
}

Kernel Gpu::kernel(const heddle_launch &launch) {
  Owned<Kernel> &kernel = kernels[{launch.code, launch.entry}];
  if (kernel.get() == nullptr) {
    Owned<Program> &program = programs[launch.code];
    if (program.get() == nullptr)
      program = compile(launch);
    Result result = success;
    kernel = {api.createKernel(program.get(), launch.entry, &result), api.releaseKernel};
    check(result, fmt::format("find kernel {}", launch.entry));
  }
  return kernel.get();
}

} // namespace heddle::runtime::opencl
