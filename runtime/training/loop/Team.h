#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace heddle::runtime {

/// The processes that train one model together. As it stands, it is a process on its own.
///
/// Every member must make the same calls in the same order, from one thread at a time.
class Team {
public:
  Team() = default;
  virtual ~Team() = default;
  Team(const Team &) = delete;
  Team &operator=(const Team &) = delete;

  /// From 0. The first is the leader, which alone decides, reports and writes.
  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// The members on this machine.
  [[nodiscard]] virtual int locals() const { return 1; }

  /// Replaces each number with its sum over the members, who all get the same bits.
  virtual void sum(std::span<float> /*numbers*/) {}
  virtual void sum(std::span<double> /*numbers*/) {}
  /// Gives all members the leader's bytes.
  virtual void broadcast(std::span<std::byte> /*bytes*/) {}
  /// After a failure: ends all members, who would otherwise wait for this one for ever.
  virtual void abandon() {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T leaders(T own) {
    broadcast(std::as_writable_bytes(std::span(&own, 1)));
    return own;
  }
};

/// This process's team, once. Which kind it is depends on what the trainer was linked with.
std::unique_ptr<Team> joinTeam();

} // namespace heddle::runtime
