#pragma once

#include "tests/runtime/support/TestFiles.h"

#include <optional>

namespace heddle::test {

/// A SentencePiece model of <unk> and the first letters, in the wire format of protocol buffers.
inline std::string tokenizerOf(int pieces) {
  auto firstField = [](const std::string &bytes) {
    return std::string{'\n', static_cast<char>(bytes.size())} + bytes;
  };
  std::string model = firstField(firstField("<unk>") + "\x18\x02"); // type: UNKNOWN
  for (int i = 1; i < pieces; ++i)
    model += firstField(firstField({static_cast<char>('a' + i - 1)}));
  return model;
}

/// Sets variables of the environment, or with nullptr unsets them, for as long as it lives.
class ScopedEnvironment {
public:
  ScopedEnvironment() = default;
  ScopedEnvironment(const ScopedEnvironment &) = delete;
  ScopedEnvironment &operator=(const ScopedEnvironment &) = delete;
  ~ScopedEnvironment() {
    for (const auto &[name, value] : original)
      assign(name.c_str(), value ? value->c_str() : nullptr);
  }

  void set(const char *name, const char *value) {
    const char *old = std::getenv(name);
    original.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    assign(name, value);
  }

private:
  static int assign(const char *name, const char *value) {
    return value ? setenv(name, value, 1) : unsetenv(name);
  }

  std::map<std::string, std::optional<std::string>> original;
};

} // namespace heddle::test
