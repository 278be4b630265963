// Translators that need no model. Together they do to a phrase all that a real one may.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

/// Puts "ü" after each word, but for those that a placeholder or an escape begins, as in "%s".
inline std::string changeWords(std::string_view given) {
  const std::u32string text = decodeUtf8(given);
  std::u32string changed;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t end = std::max(skip(text, i, isLetter), i + 1);
    const Text before = Text(text).substr(0, i);
    const std::size_t flags =
        skipBack(before, i, [](char32_t c) { return isDigit(c) || isOneOf(c, U"$.-+#*'("); });
    const bool isWord = isLetter(text[i]) && !isOneOf(at(before, flags - 1), U"%{\\)");
    changed.append(text, i, end - i).append(isWord ? U"ü" : U"");
    i = end;
  }
  return encodeUtf8(changed);
}

/// Reverses the order of the pieces, so that pairs change places and all else has new neighbours.
inline Phrase reversePieces(const Phrase &source) {
  Phrase target(source.rbegin(), source.rend());
  std::vector<Piece *> open, breaks;
  for (Piece &piece : target) {
    if (piece.kind == Piece::Kind::Closing) {
      open.push_back(&piece);
    } else if (piece.kind == Piece::Kind::Opening) {
      std::swap(piece, *open.back());
      open.pop_back();
    } else if (piece.kind == Piece::Kind::Break) {
      breaks.push_back(&piece);
    }
  }
  for (std::size_t i = 0; i < breaks.size() / 2; ++i)
    std::swap(*breaks[i], *breaks[breaks.size() - 1 - i]);
  return target;
}

/// All text first, and then the other pieces with nothing between them.
inline Phrase emptyPairs(const Phrase &source) {
  Phrase target;
  for (const Piece &piece : source)
    if (piece.kind == Piece::Kind::Text)
      appendText(target, piece.text);
  std::ranges::copy_if(source, std::back_inserter(target),
                       [](const Piece &piece) { return piece.kind != Piece::Kind::Text; });
  return target;
}

/// The translators are:
/// - "none", which translates nothing;
/// - "words", which changes every word, and "approved", which does so as a memory would;
/// - "reverse" and "empty", which also move the pieces;
/// - "text=TEXT", which writes TEXT in the place of each text with a letter.
inline std::vector<std::optional<Translation>> translateAll(const Document &document,
                                                            std::string_view translator) {
  std::vector<std::optional<Translation>> translations(document.units.size());
  for (std::size_t i = 0; i < translations.size() && translator != "none"; ++i) {
    if (document.units[i].isForPeople)
      continue;
    Phrase target = document.units[i].source;
    for (Piece &piece : target)
      if (hasLetters({piece}))
        piece.text = translator.starts_with("text=") ? std::string(translator.substr(5))
                                                     : changeWords(piece.text);
    translations[i] = {.target = translator == "reverse" ? reversePieces(target)
                                 : translator == "empty" ? emptyPairs(target)
                                                         : target,
                       .isApproved = translator == "approved"};
  }
  return translations;
}

} // namespace heddle::runtime
