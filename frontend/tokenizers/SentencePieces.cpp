#include "frontend/tokenizers/SentencePieces.h"

#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>
#include <sentencepiece_processor.h>

namespace heddle {
namespace {

// The library does not publish its messages, so these write their wire format.
enum WireType : char { Varint = 0, Delimited = 2, Fixed32 = 5 };

std::string wireField(int number, WireType type, std::string_view bytes) {
  std::string field;
  llvm::raw_string_ostream stream(field);
  stream << static_cast<char>(number << 3 | type);
  if (type == Delimited)
    llvm::encodeULEB128(bytes.size(), stream);
  stream << bytes;
  return field;
}

} // namespace

std::string readSentencePiece(const std::filesystem::path &path) {
  std::string model(MappedFile(path).bytes());
  if (piecesOf(model).empty())
    throw Error("{} is corrupt, or is not a SentencePiece model", path.string());
  return model;
}

std::vector<std::string> piecesOf(const std::string &model) {
  sentencepiece::SentencePieceProcessor processor;
  std::vector<std::string> pieces;
  if (processor.LoadFromSerializedProto(model).ok())
    for (int id = 0; id < processor.GetPieceSize(); ++id)
      pieces.push_back(processor.IdToPiece(id));
  return pieces;
}

std::string writePieces(const std::vector<ScoredPiece> &pieces) {
  std::string model;
  for (const auto &[text, score, type] : pieces) {
    const std::string_view scoreBytes(reinterpret_cast<const char *>(&score), sizeof score);
    model += wireField(1, Delimited,
                       wireField(1, Delimited, text) + wireField(2, Fixed32, scoreBytes) +
                           wireField(3, Varint, std::string(1, type)));
  }
  return model;
}

std::string writeSentencePiece(const std::vector<ScoredPiece> &pieces,
                               const std::string &characterMap) {
  return writePieces(pieces) + wireField(3, Delimited, wireField(2, Delimited, characterMap));
}

} // namespace heddle
