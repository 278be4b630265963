#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace heddle::runtime {

/// The processes, or ranks, that train one model together. This base class is a group of one.
///
/// Every rank must make the same calls in the same order, from one thread at a time.
class ProcessGroup {
public:
  ProcessGroup() = default;
  virtual ~ProcessGroup() = default;
  ProcessGroup(const ProcessGroup &) = delete;
  ProcessGroup &operator=(const ProcessGroup &) = delete;

  /// Rank 0 is the root, which alone decides, reports and writes. The other ranks are workers.
  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// The number of ranks on this machine.
  [[nodiscard]] virtual int localSize() const { return 1; }

  /// Replaces each number with its sum over the ranks, which all get the same bits.
  virtual void allReduce(std::span<float> /*numbers*/) {}
  virtual void allReduce(std::span<double> /*numbers*/) {}
  /// Replaces every rank's bytes with the root's.
  virtual void broadcast(std::span<std::byte> /*bytes*/) {}
  /// Ends all ranks after a failure in this one, for which they would otherwise wait for ever.
  virtual void abort() {}

  /// Returns, in every rank, the value that the root passed.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  T fromRoot(T own) {
    broadcast(std::as_writable_bytes(std::span(&own, 1)));
    return own;
  }
};

/// A process calls this once. It gets MPI's group if the trainer was linked with that.
std::unique_ptr<ProcessGroup> joinProcessGroup();

} // namespace heddle::runtime
