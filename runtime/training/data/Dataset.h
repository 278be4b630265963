#pragma once

#include "runtime/corpora/Corpus.h"
#include "runtime/exec/Learner.h"
#include "runtime/support/Spool.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Some pairs of a dataset. A copy's examples still view the original's tokens.
struct Batch {
  std::vector<std::int64_t> pairs;
  std::vector<Example> examples;
  Sequence tokens;
};

struct Texts {
  std::string source, target;
};

/// Where a pair is in its corpus. Both count from 1, and `pair` counts the dropped ones too.
struct PairLocation {
  std::int64_t line, pair;
};

/// A corpus as tokens, without the pairs that are empty or too long. Only an index is in memory.
class Dataset {
public:
  /// Passes every pair to `watch`, dropped or not. Throws Error if the corpus cannot be read, or no
  /// pair is left.
  Dataset(const Corpus &corpus, const heddle_program &program, const Tokenizer &tokenizer,
          int maxLength, const PairHandler &watch = {});

  [[nodiscard]] std::int64_t size() const { return std::ssize(index); }
  [[nodiscard]] Batch load(std::vector<std::int64_t> pairs) const;
  [[nodiscard]] Batch loadAll() const;
  [[nodiscard]] Texts textsOf(std::int64_t pair) const;
  [[nodiscard]] PairLocation locationOf(std::int64_t pair) const;
  /// The number of tokens on both sides of a pair.
  [[nodiscard]] int tokens(std::int64_t pair) const {
    return index[pair].source + index[pair].target;
  }
  /// The number of tokens that the model learns to predict. That includes all but the first token
  /// of a prompt that is learnt.
  [[nodiscard]] int targetTokens(std::int64_t pair) const {
    return prompted && !instructed ? tokens(pair) - 1 : index[pair].target;
  }
  [[nodiscard]] std::int64_t targetTokens() const { return targetCount; }
  /// The checksum is of the tokens, and so does not depend on the format of the files.
  [[nodiscard]] std::uint32_t checksum() const { return crc; }

  /// The pairs whose source is not also another's. Only they can be held out, or training would
  /// give their translations away.
  [[nodiscard]] std::int64_t countUnique() const { return std::ssize(uniqueKeys()); }
  /// Moves `count` of those pairs to a dataset of their own. Which ones depends on their text
  /// alone.
  Dataset holdOut(std::int64_t count);

  /// What was kept and what was dropped, in words.
  [[nodiscard]] std::string summary() const;

private:
  /// At `offset` are the source's tokens, the target's, a `Details`, and the two texts.
  struct Entry {
    std::int64_t offset;
    /// A hash of the source's tokens.
    std::uint32_t key;
    /// The number of tokens on each side.
    std::uint16_t source, target;
  };
  struct Details {
    PairLocation location;
    std::size_t sourceBytes, targetBytes;
  };
  struct Dropped {
    std::int64_t count = 0, firstLine = 0;
    void add(const TextPair &pair) { firstLine = count++ == 0 ? pair.line : firstLine; }
  };

  Dataset() = default;
  void add(const TextPair &pair, const Corpus &corpus, const heddle_program &program,
           const Tokenizer &tokenizer);
  void shortenPrefix(const Sequence &prompt);
  [[nodiscard]] std::int64_t detailsOffset(std::int64_t pair) const;
  [[nodiscard]] Details detailsOf(std::int64_t pair) const;
  /// The keys that occur only once, sorted.
  [[nodiscard]] std::vector<std::uint32_t> uniqueKeys() const;
  void computeTotals();

  int maxLength = 0;
  /// Whether the model has no source, and so takes one as a prompt.
  bool prompted = false;
  /// Whether the prompt has an instruction around its text. Only the answer is then learnt.
  bool instructed = false;
  /// The tokens that all such prompts begin with, short of the last of any.
  std::optional<Sequence> prefix;
  std::shared_ptr<Spool> spool = std::make_shared<Spool>();
  std::deque<Entry> index;
  std::int64_t targetCount = 0;
  std::uint32_t crc = 0;
  Dropped empty, tooLong;
};

} // namespace heddle::runtime
