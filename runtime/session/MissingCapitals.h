#pragma once

#include "runtime/search/Search.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <mutex>
#include <optional>
#include <string>

namespace heddle::runtime {

/// Writes the capitals that a vocabulary lacks though it has their small letters, as t5-small's
/// lacks Ä and Ö.
///
/// A model has learnt to write the unknown token for such a capital, and it knows the same words
/// in lower case. So where that token begins a word, the model scores the word with each of those
/// small letters, and the best is written as a capital.
///
/// Fine-tuning may have added tokens for those capitals. The model then writes one where it wrote
/// the unknown token, but it must choose before it has spelt the word, and is often wrong for words
/// that its corpus lacked. So those are chosen in the same way. Any threads may use it at once.
class MissingCapitals {
public:
  /// `tokenizer` must outlive it. The texts are as in `heddle_language` and `heddle_task`.
  MissingCapitals(const Tokenizer &tokenizer, std::string_view missingLetters,
                  std::string_view addedCharacters);

  /// For the Constraints of a search, which must not outlive this object.
  [[nodiscard]] Questioner questioner() const {
    return [this](std::span<const Token> tokens) { return questionsAbout(tokens); };
  }

  /// The text of a hypothesis from such a search, or nothing if it has an unknown token for which
  /// no capital was chosen.
  [[nodiscard]] std::optional<std::u32string> write(const Hypothesis &hypothesis) const;

private:
  /// A text that has some missing capital for each unknown token, and the positions of those and
  /// of the added capitals that begin a word.
  struct Draft {
    std::u32string text;
    std::vector<std::size_t> gaps;
    /// How many of the gaps are unknown tokens. They come first.
    std::size_t unknowns = 0;
  };

  [[nodiscard]] std::vector<Question> questionsAbout(std::span<const Token> tokens) const;
  [[nodiscard]] Question questionAbout(std::u32string text, std::size_t gap, bool wasChosen) const;
  [[nodiscard]] bool isAdded(Token token) const;
  [[nodiscard]] Draft draftOf(std::span<const Token> tokens) const;
  /// The small letters whose capitals are missing: those of the target's alphabet, if that is known
  /// to lack any. Most texts never need them.
  [[nodiscard]] const std::u32string &letters() const;

  const Tokenizer &tokenizer;
  std::u32string missingLetters, addedCapitals;
  Sequence addedTokens;
  mutable std::once_flag lettersFound;
  mutable std::u32string foundLetters;
};

} // namespace heddle::runtime
