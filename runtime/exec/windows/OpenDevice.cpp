#include "runtime/exec/OpenDevice.h"

#include "runtime/exec/CpuDevice.h"

namespace heddle::runtime {

// heddle compiles for no GPU on Windows.
std::unique_ptr<Device> openDevice(const heddle_program &program,
                                   const heddle_variant & /*variant*/, int threads) {
  return std::make_unique<CpuDevice>(program, threads);
}

} // namespace heddle::runtime
