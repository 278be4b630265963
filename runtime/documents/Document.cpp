#include "runtime/documents/Document.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {

std::string spell(const Phrase &phrase) {
  std::string spelling;
  for (const Piece &piece : phrase)
    spelling += piece.text;
  return spelling;
}

void appendText(Phrase &phrase, std::string_view text) {
  if (text.empty())
    return;
  if (phrase.empty() || phrase.back().kind != Piece::Kind::Text)
    phrase.emplace_back();
  phrase.back().text += text;
}

bool hasLetters(const Phrase &phrase) {
  return std::ranges::any_of(phrase, [](const Piece &piece) {
    return piece.kind == Piece::Kind::Text && std::ranges::any_of(decodeUtf8(piece.text), isLetter);
  });
}

} // namespace heddle::runtime
