#pragma once

#include "runtime/tokenizer/TokenizerTables.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// Converts between text and the tokens of one vocabulary. Any threads may use it at once.
class Codec {
public:
  /// For a packed `Lexicon`, which must outlive it. For an empty one, text is token ids separated
  /// by spaces. Throws Error.
  static std::unique_ptr<Codec> create(std::string_view lexicon);

  Codec() = default;
  virtual ~Codec() = default;
  Codec(const Codec &) = delete;
  Codec &operator=(const Codec &) = delete;

  /// Throws Error.
  [[nodiscard]] virtual Sequence encode(std::string_view text) const = 0;
  /// Control tokens have no text.
  [[nodiscard]] virtual std::string decode(std::span<const Token> tokens) const = 0;
  /// What stands for a character outside the vocabulary, or noToken.
  [[nodiscard]] virtual Token unknownToken() const { return noToken; }
  /// The token that is exactly this piece, as SentencePiece spells it, or noToken.
  [[nodiscard]] virtual Token pieceToken(std::string_view /*piece*/) const { return noToken; }
  /// `text` as transformers has it when it looks for added tokens that are `normalised`.
  [[nodiscard]] virtual std::string normalise(std::string_view text) const {
    return std::string(text);
  }
};

/// Extends `base` to read the added tokens of `lexicon`, as transformers does: it finds them in the
/// text first, the leftmost and then the longest, and has `base` encode each stretch between them
/// as a text of its own.
std::unique_ptr<Codec> withAddedTokens(std::unique_ptr<Codec> base, const Lexicon &lexicon);

} // namespace heddle::runtime
