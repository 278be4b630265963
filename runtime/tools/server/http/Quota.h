#pragma once

#include <atomic>
#include <cstddef>

namespace heddle::server {

/// A limited amount of something, such as bytes, that threads borrow.
class Quota {
public:
  /// What one borrower has taken. It is all given back when this ends.
  class Share {
  public:
    explicit Share(Quota &quota) : quota(quota) {}
    ~Share() { quota.used -= taken; }
    Share(const Share &) = delete;
    Share &operator=(const Share &) = delete;

    /// Takes nothing, and returns false, if less than `amount` is left.
    [[nodiscard]] bool take(std::size_t amount) {
      std::size_t before = quota.used;
      do {
        if (amount > quota.limit - before)
          return false;
      } while (!quota.used.compare_exchange_weak(before, before + amount));
      taken += amount;
      return true;
    }
    [[nodiscard]] std::size_t size() const { return taken; }

  private:
    Quota &quota;
    std::size_t taken = 0;
  };

  explicit Quota(std::size_t limit) : limit(limit) {}
  [[nodiscard]] std::size_t inUse() const { return used; }

  const std::size_t limit;

private:
  std::atomic<std::size_t> used = 0;
};

} // namespace heddle::server
