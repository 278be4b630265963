#pragma once

#include "runtime/Program.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace heddle::runtime {

class Buffer;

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

  /// The buffer's contents are unspecified. It must not outlive the device.
  virtual Buffer allocate(std::size_t size, Use use) = 0;
  virtual void upload(heddle_address to, std::span<const std::byte> from) = 0;
  /// Waits for the calls before it.
  virtual void download(std::span<std::byte> to, heddle_address from) = 0;
  virtual void run(heddle_function function, const heddle_call &call) = 0;
  [[nodiscard]] virtual heddle_address weights() const = 0;

  /// How many threads may use the device at once, each with buffers of its own.
  [[nodiscard]] virtual int lanes() const { return 1; }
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

} // namespace heddle::runtime
