// SentencePiece models, in their serialised form.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace heddle {

/// Throws Error unless the file holds one.
std::string readSentencePiece(const std::filesystem::path &path);

/// Its pieces, in order of id; none if it is corrupt.
std::vector<std::string> piecesOf(const std::string &model);

/// The model in which those of `names` that are its pieces are control pieces, which no text
/// becomes. Its bytes stay the same if they already are.
std::string withControlPieces(const std::string &model, const std::set<std::string> &names);

struct ScoredPiece {
  enum Type : char { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

  std::string text;
  float score = 0;
  Type type = Normal;
};

/// Appended to a model, this gives it more pieces.
std::string writePieces(const std::vector<ScoredPiece> &pieces);

/// A unigram model of `pieces`, which normalises text by a precompiled map of characters. If some
/// of them are bytes, a character outside the vocabulary becomes those.
std::string writeSentencePiece(const std::vector<ScoredPiece> &pieces,
                               const std::string &characterMap);

} // namespace heddle
