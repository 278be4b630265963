#pragma once

#include "runtime/Program.h"
#include "runtime/support/Error.h"
#include <string_view>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace heddle::runtime {

class Buffer;

/// A device has too little memory for a buffer. Advice for a translator may follow a semicolon.
class OutOfMemory : public Error {
public:
  using Error::Error;

  [[nodiscard]] std::string withoutAdvice() const {
    const std::string message = what();
    return message.substr(0, message.rfind(';'));
  }
};

/// The state of a device that has memory of its own.
struct GpuStatus {
  std::string name;
  std::size_t freeBytes = 0, largestBuffer = 0;
  /// By all lanes since the device was opened, the weights included.
  std::int64_t uploadedBytes = 0, downloadedBytes = 0;
};

/// Where a program's memory lives and its code runs. Nothing else in the runtime may take a
/// heddle_address for a pointer. Failures throw Error.
class Device {
public:
  /// How a buffer will be touched, for a device that commits memory only as it is used.
  enum class Use : std::uint8_t {
    /// From the front, without gaps.
    Dense,
    /// In many places, and mostly not at all.
    Sparse,
  };

  Device() = default;
  virtual ~Device() = default;
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  /// The buffer's contents are unspecified. It must not outlive the device. A size has 64 bits even
  /// where an address has fewer, so that one that is too large is refused and does not wrap.
  virtual Buffer allocate(std::uint64_t size, Use use) = 0;
  /// Says that a buffer will from now on be touched in another way.
  virtual void advise(const Buffer & /*buffer*/, Use /*use*/) {}
  /// `from` is free to change on return.
  virtual void upload(heddle_address to, std::span<const std::byte> from) = 0;
  /// Waits for the calls before it.
  virtual void download(std::span<std::byte> to, heddle_address from) = 0;
  /// As `download`, but `to` may be filled as late as the next `download`, which so saves a wait.
  virtual void beginDownload(std::span<std::byte> to, heddle_address from) { download(to, from); }
  /// The memory at `address`, if the host can use it where it is, and else null.
  [[nodiscard]] virtual std::byte *inPlace(heddle_address /*address*/) const { return nullptr; }
  virtual void run(heddle_function function, const heddle_call &call) = 0;
  /// As `run`, for a call that is likely to come again with other contents in its tables. The
  /// device may then repeat the launches that it recorded, without calling `function`.
  virtual void runRecurring(heddle_function function, const heddle_call &call) {
    run(function, call);
  }
  /// The row count to round a step up to, so that calls recur.
  [[nodiscard]] virtual int stepRows(int rows) const { return rows; }
  [[nodiscard]] virtual heddle_address weights() const = 0;
  [[nodiscard]] virtual bool isGpu() const { return true; }
  /// Nothing for the host. Too slow to ask at every step.
  [[nodiscard]] virtual std::optional<GpuStatus> gpuStatus() const { return std::nullopt; }

  /// How many threads may use the device at once, each with buffers of its own.
  [[nodiscard]] virtual int lanes() const { return 1; }
  /// The device as one of those threads must use it.
  virtual Device &lane(int /*index*/) { return *this; }
  /// Says how many of them have work, so that a lone one can be given the whole device.
  virtual void setBusyLanes(int /*count*/) {}

private:
  friend class Buffer;
  virtual void release(heddle_address address, std::size_t size) noexcept = 0;
};

/// Owns memory on a device.
class Buffer {
public:
  Buffer() = default;
  Buffer(Device &device, heddle_address address, std::size_t size)
      : owner(&device), start(address), bytes(size) {}
  Buffer(Buffer &&other) noexcept { *this = std::move(other); }
  Buffer &operator=(Buffer &&other) noexcept {
    std::swap(owner, other.owner);
    std::swap(start, other.start);
    std::swap(bytes, other.bytes);
    return *this;
  }
  ~Buffer() {
    if (owner != nullptr)
      owner->release(start, bytes);
  }

  [[nodiscard]] heddle_address address() const { return start; }
  /// At least what was asked for.
  [[nodiscard]] std::size_t size() const { return bytes; }

private:
  Device *owner = nullptr;
  heddle_address start = 0;
  std::size_t bytes = 0;
};

/// Rounded up.
constexpr std::size_t mebibytes(std::size_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

[[noreturn]] inline void throwOutOfMemory(std::string_view device, std::size_t wanted,
                                          std::size_t available) {
  throw OutOfMemory("too little memory on {}: {} MiB more are wanted, and {} MiB are available; a "
                    "smaller batch, beam or length limit needs less",
                    device, mebibytes(wanted), available >> 20);
}

} // namespace heddle::runtime
