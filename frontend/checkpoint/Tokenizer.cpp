#include "frontend/checkpoint/Tokenizer.h"

#include "runtime/formats/MappedFile.h"

#include <sentencepiece_processor.h>

namespace heddle {

std::optional<std::string> readTokenizer(ModelFolder &folder, int64_t vocabulary) {
  for (const char *name : {"spiece.model", "tokenizer.model"}) {
    auto path = folder.find(name);
    if (!path)
      continue;
    std::string model(MappedFile(*path).bytes());
    sentencepiece::SentencePieceProcessor processor;
    if (!processor.LoadFromSerializedProto(model).ok())
      throw Error("{} is corrupt, or is not a SentencePiece model", path->string());
    if (processor.GetPieceSize() > vocabulary)
      throw Error("{} has {} pieces, but the model's vocabulary has only {}", path->string(),
                  processor.GetPieceSize(), vocabulary);
    return model;
  }
  if (folder.has("tokenizer.json"))
    throw Error("{}; heddle does not read tokenizer.json, so copy spiece.model from the model "
                "that this one was trained from",
                folder.lacks("spiece.model").what());
  return std::nullopt;
}

} // namespace heddle
