#include "runtime/exec/OpenDevice.h"

#include "runtime/exec/CpuDevice.h"

#include <string_view>

namespace heddle::runtime {

std::unique_ptr<Device> openDevice(const heddle_program &program, const heddle_variant &variant,
                                   int threads) {
  const std::string_view isa = variant.isa;
  if (isa == "cuda")
    return openCudaDevice(program, threads);
  if (isa == "opencl")
    return openOpenClDevice(program);
  return std::make_unique<CpuDevice>(program, threads);
}

} // namespace heddle::runtime
