#pragma once

#include "runtime/core/Sequence.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Converts between text and a program's tokens. Any threads may use it at once.
class Tokenizer {
public:
  /// The program's SentencePiece model or, if it has none, a tokenizer whose text is token ids
  /// separated by spaces. Throws Error.
  static std::unique_ptr<Tokenizer> create(const heddle_program &program);

  Tokenizer() = default;
  virtual ~Tokenizer() = default;
  Tokenizer(const Tokenizer &) = delete;
  Tokenizer &operator=(const Tokenizer &) = delete;

  /// The model's whole input for `text`, from the prefix to the end token. Throws Error.
  [[nodiscard]] virtual Sequence encode(std::string_view text) const = 0;
  /// The tokens of `text` alone, with neither the prefix nor the end token. Throws Error.
  [[nodiscard]] virtual Sequence encodeBare(std::string_view text) const = 0;
  [[nodiscard]] virtual std::string decode(std::span<const Token> tokens) const = 0;
  /// What stands for a character outside the vocabulary, or noToken.
  [[nodiscard]] virtual Token unknownToken() const { return noToken; }
};

/// Views a program's bytes as text.
inline std::string_view asText(heddle_bytes bytes) {
  return {reinterpret_cast<const char *>(bytes.data), static_cast<std::size_t>(bytes.size)};
}

} // namespace heddle::runtime
