#pragma once

#include "frontend/checkpoint/Bytes.h"

#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace heddle {

/// A Python pickle, read as a description. Where Python would import a name or call it, this only
/// records that it was asked to, so nothing in the file can run.
class Pickle {
public:
  struct Value {
    enum Kind : std::uint8_t {
      /// None, or a number that is no int64_t.
      Other,
      Integer,
      Text,
      /// `items` are a tuple's or a list's.
      List,
      Dictionary,
      /// `text` is "module.name".
      Global,
      /// `items` are what is called and the tuple of its arguments.
      Call,
      /// `items` is the one value that names something outside the pickle.
      Persistent,
    };

    Kind kind = Other;
    int64_t integer = 0;
    std::string text = {};
    /// Values may share these, and may even be among their own.
    std::vector<const Value *> items = {};
    /// Keys and values by turns, of a dictionary or of what a call gives.
    std::vector<const Value *> entries = {};
  };

  /// Takes one pickle from `bytes`. Throws Error if it is malformed, or if it has a global that
  /// is not `allowed`.
  Pickle(Bytes &bytes, const std::function<bool(std::string_view)> &allowed);
  Pickle(const Pickle &) = delete;
  Pickle &operator=(const Pickle &) = delete;

  const Value &root() const { return *result; }

private:
  std::deque<Value> values;
  const Value *result;
};

} // namespace heddle
