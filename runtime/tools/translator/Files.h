#pragma once

#include "runtime/support/Input.h"

#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace heddle::runtime {

/// Owns a file descriptor, or is negative.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number; }
  explicit operator bool() const { return number >= 0; }

private:
  int number;
};

/// Whether writing to either path would land in one place, even if nothing is there yet.
bool isSamePlace(const std::filesystem::path &a, const std::filesystem::path &b);

/// Nobody reads the output any more, which is no failure.
struct PipeClosed : std::exception {};

/// A file to write, or standard output for "-". A regular file is replaced by `commit` and left as
/// it was otherwise; anything else is written as it goes. Failures throw Error.
class Output {
public:
  /// Refuses a file that one of `inputs` reads, and the program's own.
  Output(const std::string &path, std::span<const Input *const> inputs);
  ~Output();
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;

  [[nodiscard]] bool isTerminal() const;
  /// Unbuffered. Throws PipeClosed if SIGPIPE is ignored and the reader has gone.
  void write(std::string_view text);
  void commit();

private:
  void openDraft(const std::filesystem::path &path);
  [[noreturn]] void fail() const;

  std::string name;
  Descriptor file;
  /// Both are empty unless a regular file is being replaced.
  std::filesystem::path destination, draft;
  bool draftIsNamed = false;
};

} // namespace heddle::runtime
