// Learns a vocabulary for a model that has none.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// What it takes to learn a vocabulary from a text of any size: all of its characters, and a
/// uniform sample of its lines. The same lines always give the same sample.
class TextSample {
public:
  /// Keeps lines that take up to about `capacity` bytes.
  explicit TextSample(size_t capacity = size_t{32} << 20) : capacity(capacity) {}

  void add(std::string_view line);

  [[nodiscard]] std::vector<std::string> lines() const;
  /// Each in UTF-8.
  [[nodiscard]] std::set<std::string> characters() const;
  /// The size of the whole text.
  [[nodiscard]] uint64_t bytes() const { return total; }

private:
  struct Line {
    uint64_t key;
    std::string text;
    [[nodiscard]] size_t size() const { return sizeof(Line) + text.size(); }
  };

  void noteCharacters(std::string_view line);

  size_t capacity, held = 0;
  uint64_t total = 0;
  /// Each line gets a random key, and is kept while that is below a threshold. The threshold falls
  /// whenever the sample outgrows its capacity.
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  uint64_t threshold = std::numeric_limits<uint64_t>::max();
  std::vector<Line> kept;
  /// By code point.
  std::vector<bool> seen = std::vector<bool>(0x110000);
};

/// What a model asks of its vocabulary.
struct VocabularyNeeds {
  int64_t startToken = 0, endToken = 1;
  /// The height of its tables, unless they follow the vocabulary.
  std::optional<int64_t> rows;
};

/// A number of pieces that `text` has enough examples of: 8,000 for 4 MB, and at most 32,000.
int64_t suitableVocabularySize(const TextSample &text);

/// A SentencePiece model of `size` byte-pair pieces, or of fewer if `text` has no more. It can
/// spell all of `text`, and changes nothing but runs of spaces. The same arguments give the same
/// bytes. Throws Error.
std::string learnVocabulary(const TextSample &text, int64_t size, const VocabularyNeeds &needs);

/// The SentencePiece model in `file`. Throws Error if it is none, or if text could be given the
/// start or the end token.
std::string readVocabulary(const std::filesystem::path &file, const VocabularyNeeds &needs);

/// The size of a SentencePiece model. Throws Error if it is not one.
int64_t countPieces(const std::string &vocabulary);

} // namespace heddle
