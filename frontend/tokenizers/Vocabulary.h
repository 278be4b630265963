// Learns a vocabulary for a model that has none.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace heddle {

class TextSample;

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
