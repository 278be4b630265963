#include "runtime/text/Coverage.h"

#include "runtime/support/Utf8.h"
#include "runtime/text/Typography.h"

namespace heddle::runtime {

Coverage::Coverage(const Tokenizer &tokenizer) : codec(tokenizer.source()) {
  for (char32_t c = U'!'; c < ascii.size(); ++c)
    ascii[c] = comesBack(c);
  ascii[U' '] = true;
}

bool Coverage::comesBack(char32_t c) const {
  const Text character(&c, 1);
  const Sequence tokens = codec.encode(encodeUtf8(character));
  if (std::ranges::count(tokens, codec.unknownToken()) > 0)
    return false;
  // A letter may be respelled, as Thai ำ is in two parts: the model has always seen it so.
  const std::u32string decoded = decodeUtf8(codec.decode(tokens));
  return decoded == character || (isLetter(c) && !isStyledForm(c) &&
                                  decoded == normalise(character, NormalForm::Compatible));
}

bool Coverage::covers(Text word) const {
  const auto isAscii = [&](char32_t c) { return c < ascii.size(); };
  const auto survives = [&](char32_t c) { return isAscii(c) ? ascii[c] : comesBack(c); };
  if (std::ranges::all_of(word, isAscii))
    return std::ranges::all_of(word, survives);

  const auto isCovered = [&](char32_t c) {
    if (isMark(c) || survives(c))
      return true;
    const auto plain = plainForm(c);
    return plain && std::ranges::all_of(*plain, survives);
  };
  // An accent or a part of a Korean syllable may be known only as part of a letter, with which the
  // tokenizer composes it. So the word as a whole has the last say.
  return std::ranges::all_of(normalise(word, NormalForm::Composed), isCovered) &&
         std::ranges::count(codec.encode(spell(word)), codec.unknownToken()) == 0;
}

std::string Coverage::spell(Text text) const {
  std::string spelled;
  for (const char32_t c : text) {
    const auto plain = c < ascii.size() ? std::nullopt : plainForm(c);
    if (plain && (plain->empty() || !comesBack(c)))
      spelled += encodeUtf8(*plain);
    else
      appendUtf8(spelled, c);
  }
  return spelled;
}

} // namespace heddle::runtime
