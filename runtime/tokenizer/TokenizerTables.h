// What a program's `tokenizer` holds. The compiler reduces every kind of tokenizer to these tables,
// and the runtime reads them where they lie, so that a large vocabulary costs no time to load.
#pragma once

#include "runtime/support/Sequence.h"
#include "runtime/tokenizer/BpePipeline.h"

#include <string>
#include <string_view>

namespace heddle::runtime {

/// Two neighbouring tokens that become one. Lower ranks go first.
struct Merge {
  Token left, right, result;
  std::int32_t rank;
};

/// A token that was added to a vocabulary afterwards, and is found in a text before that is cut.
struct AddedToken {
  Token token;
  /// Whether it takes up the spaces before it, and those after it.
  bool stripsLeft, stripsRight;
  /// Whether it counts only where it is no part of a longer word.
  bool singleWord;
  /// Whether it is looked for in the normalised text, after the others.
  bool normalised;
};

/// How a vocabulary with byte fallback spells the token of a byte, such as <0x0A>.
std::string fallbackSpelling(int byte);

/// The vocabulary of one side, and how text is cut into it. It owns nothing but its pipeline.
struct Lexicon {
  enum class Scheme : std::uint8_t {
    /// `sentencePiece` cuts the text and numbers the pieces.
    NumberedPieces,
    /// `sentencePiece` cuts the text, and the pieces are looked up by their spelling.
    SpelledPieces,
    /// `sentencePiece` only normalises the text. The characters of each word are merged.
    MergedCharacters,
    /// `pipeline` gives the words, and the bytes of each are merged.
    MergedBytes,
    /// `pipeline` gives the words, and the characters of each are merged. A character outside the
    /// vocabulary is its bytes if the pipeline says so, and otherwise `unknown`.
    MergedCharactersOrBytes,
  };

  /// Reads what `pack` wrote, or takes a SentencePiece model for its numbered pieces.
  static Lexicon unpack(std::string_view bytes);
  [[nodiscard]] std::string pack() const;

  /// Empty for a control token, and beyond the vocabulary.
  [[nodiscard]] std::string_view spelling(Token token) const;
  /// The token that is spelled so, or else `unknown`. No text can so become a control token.
  [[nodiscard]] Token find(std::string_view text) const;

  Scheme scheme = Scheme::NumberedPieces;
  Token unknown = noToken;
  std::string_view sentencePiece = {};
  /// All spellings, end to end in order of token, and where each one ends.
  std::string_view spellings = {};
  std::span<const std::int32_t> ends = {};
  /// The tokens that `find` can give, in order of spelling.
  std::span<const Token> alphabetical = {};
  /// In order of `left`, then of `right`.
  std::span<const Merge> merges = {};
  /// Their texts are among the spellings, of which numbered pieces have no others.
  std::span<const AddedToken> added = {};
  BpePipeline pipeline = BpePipeline::gpt2();
};

/// A whole tokenizer. It owns nothing.
struct TokenizerTables {
  /// Reads what `pack` wrote, or takes a SentencePiece model for the lexicon of both sides.
  static TokenizerTables unpack(std::string_view bytes);
  [[nodiscard]] std::string pack() const;
  /// Whether `bytes` are tables, rather than a SentencePiece model that needs none.
  static bool arePacked(std::string_view bytes);

  [[nodiscard]] std::string_view targetLexicon() const { return target.empty() ? source : target; }

  /// Packed lexicons. The target's is empty if it is the source's.
  std::string_view source = {}, target = {};
  /// The default pair's control tokens that go before each source, after its end token, and before
  /// each target. Text is framed as the task says, not by these. They are here because a trainer's
  /// checkpoints know their tokenizer by a checksum of these tables, which must cover the frame.
  std::span<const Token> sourceOpening = {}, sourceClosing = {}, targetOpening = {};
  /// Whether a source has the end token. If not, `sourceClosing` follows its text, or a prompt's.
  bool addsEndToken = true;
};

} // namespace heddle::runtime
