#pragma once

#include "runtime/formats/Corpus.h"
#include "runtime/text/Tokenizer.h"
#include "runtime/training/Learner.h"

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::runtime {

/// A corpus as tokens, without the pairs that are empty or too long.
class Dataset {
public:
  /// Whether to keep the targets' text as well, to score translations against.
  enum class References : std::uint8_t { Drop, Keep };

  /// Throws Error if the corpus cannot be read, or no pair is left.
  Dataset(const Corpus &corpus, const heddle_program &program, const Tokenizer &tokenizer,
          int maxLength, References references = References::Drop);

  [[nodiscard]] std::int64_t size() const { return std::ssize(starts) / 2; }
  [[nodiscard]] Example operator[](std::int64_t pair) const;
  [[nodiscard]] const std::vector<std::string> &references() const { return texts; }
  [[nodiscard]] std::int64_t targetTokens() const { return targetCount; }
  /// Of the tokens, and so the same however the files were stored.
  [[nodiscard]] std::uint32_t checksum() const;
  /// What was kept and what was dropped, in words.
  [[nodiscard]] std::string summary() const;

private:
  void add(const TextPair &pair, const Corpus &corpus, const heddle_program &program,
           const Tokenizer &tokenizer);

  int maxLength;
  References keepTexts;
  /// Each source and then its target, end to end, and where each of them starts.
  Sequence tokens;
  std::vector<std::int64_t> starts{0};
  std::vector<std::string> texts;
  std::int64_t targetCount = 0, empty = 0, tooLong = 0;
};

} // namespace heddle::runtime
