#pragma once

#include "runtime/Program.h"
#include "runtime/exec/OpenClApi.h"

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace heddle::runtime::opencl {

/// Owns one of the driver's objects.
template <class Handle>
class Owned {
public:
  Owned() = default;
  Owned(Handle handle, Result (*release)(Handle)) : owner(handle, Release{release}) {}
  [[nodiscard]] Handle get() const { return owner.get(); }

private:
  struct Release {
    Result (*function)(Handle);
    void operator()(Handle handle) const { function(handle); }
  };
  std::unique_ptr<std::remove_pointer_t<Handle>, Release> owner;
};

/// Throws Error unless `result` is success. `action` follows "failed to".
void check(Result result, std::string_view action);

/// An OpenCL device, its context and the kernels built in it.
class Gpu {
public:
  /// Opens the first GPU or, failing that, the first device of any kind.
  explicit Gpu(const char *library);

  [[nodiscard]] DeviceId id() const { return device; }
  [[nodiscard]] Context context() const { return ownContext.get(); }

  /// `Number` must be the type that OpenCL gives `what`.
  template <class Number>
  [[nodiscard]] Number number(unsigned what) const {
    Number value = 0;
    check(api.getDeviceInfo(device, what, sizeof value, &value, nullptr), "describe the device");
    return value;
  }
  [[nodiscard]] std::string text(unsigned what) const;

  /// The kernel of a launch, compiled on first use.
  Kernel kernel(const heddle_launch &launch);

  const Api api;

private:
  [[nodiscard]] DeviceId chooseDevice() const;
  [[nodiscard]] Owned<Program> compile(const heddle_launch &launch) const;

  DeviceId device;
  Owned<Context> ownContext;
  std::map<const char *, Owned<Program>> programs;
  std::map<std::pair<const char *, const char *>, Owned<Kernel>> kernels;
};

} // namespace heddle::runtime::opencl
