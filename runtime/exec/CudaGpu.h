#pragma once

#include "runtime/Program.h"
#include "runtime/exec/CudaApi.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace heddle::runtime::cuda {

/// Owns one of the driver's objects.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// What the streams of a GPU share: its primary context and the kernels loaded into it. Any threads
/// may use it at once, each while it holds a `Current`.
class Gpu {
public:
  /// Opens the first GPU that is recent enough.
  explicit Gpu(const char *library);

  /// Makes the context this thread's for a while. The host application may have its own.
  class Current {
  public:
    explicit Current(const Gpu &gpu) noexcept;
    ~Current();
    Current(const Current &) = delete;
    Current &operator=(const Current &) = delete;

  private:
    const Gpu &gpu;
    bool pushed;
  };

  /// Throws Error unless `result` is success. `action` follows "failed to".
  void check(Result result, std::string_view action) const;

  /// The result must not outlive the GPU, and may be dropped by any thread.
  template <class Handle>
  Owned<Handle> own(Handle handle, Result (*destroy)(Handle)) {
    return {handle, [this, destroy](Handle dying) {
              const Current current(*this);
              const std::scoped_lock lock(mutex);
              destroy(dying);
            }};
  }

  [[nodiscard]] const std::string &name() const { return deviceName; }
  [[nodiscard]] std::size_t freeMemory() const;
  Address allocate(std::size_t size);
  void release(Address address) noexcept;
  /// Host memory that the GPU can copy to and from while the host goes on.
  Owned<void *> allocatePinned(std::size_t size);

  /// The kernel of a launch, compiled on first use and allowed the shared memory that it asks for.
  Function kernel(const heddle_launch &launch);

  /// Records what `queue` puts on `stream`, without running it.
  Owned<GraphExec> capture(Stream stream, const std::function<void()> &queue);

  const Api api;

private:
  struct Kernel {
    Function function = nullptr;
    int sharedBytes = 0;
  };

  int chooseDevice();
  Owned<Module> compile(const heddle_launch &launch);
  [[nodiscard]] const char *describe(Result result) const;

  std::string deviceName;
  Owned<Context> context;
  /// Guards the maps. It also keeps calls that wait for the whole GPU, as freeing and loading do,
  /// apart from a capture, which cannot be waited for.
  std::recursive_mutex mutex;
  std::map<const char *, Owned<Module>> modules;
  std::map<std::pair<const char *, const char *>, Kernel> kernels;
};

} // namespace heddle::runtime::cuda
