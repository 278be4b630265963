#include "frontend/tokenizers/SentencePieces.h"

#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/DataExtractor.h>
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
  llvm::encodeULEB128(number << 3 | type, stream);
  if (type == Delimited)
    llvm::encodeULEB128(bytes.size(), stream);
  stream << bytes;
  return field;
}

std::string typeField(ScoredPiece::Type type) { return wireField(3, Varint, std::string(1, type)); }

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

std::string withControlPieces(const std::string &model, const std::set<std::string> &names) {
  sentencepiece::SentencePieceProcessor processor;
  std::set<int> ids;
  if (processor.LoadFromSerializedProto(model).ok())
    for (const std::string &name : names)
      if (const int id = processor.PieceToId(name);
          !processor.IsUnknown(id) && !processor.IsControl(id))
        ids.insert(id);

  // Each field of a model is a message, and those numbered 1 are its pieces. Where a piece has two
  // types, the last one counts.
  const llvm::DataExtractor fields(model, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  std::string result;
  uint64_t offset = 0;
  for (int id = 0; !ids.empty() && offset < model.size();) {
    const auto number = static_cast<int>(fields.getULEB128(&offset) >> 3);
    const uint64_t size = fields.getULEB128(&offset);
    std::string message = fields.getBytes(&offset, size).str();
    if (number == 1 && ids.erase(id++) != 0)
      message += typeField(ScoredPiece::Control);
    result += wireField(number, Delimited, message);
  }
  return result + model.substr(offset);
}

std::string writePieces(const std::vector<ScoredPiece> &pieces) {
  std::string model;
  for (const auto &[text, score, type] : pieces) {
    const std::string_view scoreBytes(reinterpret_cast<const char *>(&score), sizeof score);
    model += wireField(1, Delimited,
                       wireField(1, Delimited, text) + wireField(2, Fixed32, scoreBytes) +
                           typeField(type));
  }
  return model;
}

std::string writeSentencePiece(const std::vector<ScoredPiece> &pieces,
                               const std::string &characterMap) {
  std::string model = writePieces(pieces);
  // Field 2 holds the trainer's settings, of which 35 is byte_fallback.
  if (llvm::any_of(pieces, [](auto &piece) { return piece.type == ScoredPiece::Byte; }))
    model += wireField(2, Delimited, wireField(35, Varint, "\1"));
  return model + wireField(3, Delimited, wireField(2, Delimited, characterMap));
}

} // namespace heddle
