#pragma once

#include "runtime/tokenizer/TokenizerTables.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// What is known of a stretch of a text that added or control tokens divide.
struct TextPart {
  /// Whether the whole text begins with it. Some tokenizers put a space before that stretch alone.
  bool isFirst = true;
  /// Whether it has been through `Codec::normalise`.
  bool isNormalised = false;
};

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
  /// The same for one stretch of a longer text.
  [[nodiscard]] virtual Sequence encodePart(std::string_view text, TextPart /*part*/) const {
    return encode(text);
  }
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

/// The codec of a lexicon that follows its pipeline. It knows nothing of added tokens.
std::unique_ptr<Codec> createBytePairCodec(const Lexicon &lexicon);

/// Extends `base` to read the added tokens of `lexicon`, as transformers does: it finds them in the
/// text first, the leftmost and then the longest, and has `base` encode each stretch between them.
std::unique_ptr<Codec> withAddedTokens(std::unique_ptr<Codec> base, const Lexicon &lexicon);

} // namespace heddle::runtime
