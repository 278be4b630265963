#include "runtime/text/Coverage.h"

#include "runtime/text/Utf8.h"

#include <optional>

namespace heddle::runtime {
namespace {

/// What says the same as `c` with less finesse, if anything does.
std::optional<std::u32string> plainForm(char32_t c) {
  static constexpr std::pair<Text, Text> forms[] = {
      {U"‘’‚‛ʼ‹›´", U"'"}, {U"“”„‟«»", U"\""},
      {U"‐‑‒–—―−", U"-"},  {U"…", U"..."},
      {U"ﬀ", U"ff"},       {U"ﬁ", U"fi"},
      {U"ﬂ", U"fl"},       {U"ﬃ", U"ffi"},
      {U"ﬄ", U"ffl"},      {U"\u00ad\u200b\u2060", U""}};
  for (const auto &[fine, plain] : forms)
    if (isOneOf(c, fine))
      return std::u32string(plain);
  if (isSpace(c))
    return U" ";
  constexpr char32_t fullWidthShift = U'！' - U'!';
  if (c >= U'！' && c <= U'～')
    return std::u32string(1, c - fullWidthShift);
  return std::nullopt;
}

} // namespace

Coverage::Coverage(const Tokenizer &tokenizer) : codec(tokenizer.source()) {
  for (char32_t c = U'!'; c < ascii.size(); ++c)
    ascii[c] = comesBack(c);
  ascii[U' '] = true;
}

bool Coverage::comesBack(char32_t c) const {
  const std::string text = encodeUtf8({&c, 1});
  const Sequence tokens = codec.encode(text);
  return std::ranges::count(tokens, codec.unknownToken()) == 0 && codec.decode(tokens) == text;
}

bool Coverage::covers(Text word) const {
  const auto survives = [&](char32_t c) { return c < ascii.size() ? ascii[c] : comesBack(c); };
  const auto isCovered = [&](char32_t c) {
    if (isMark(c) || survives(c))
      return true;
    const auto plain = plainForm(c);
    return plain && std::ranges::all_of(*plain, survives);
  };
  if (!std::ranges::all_of(word, isCovered))
    return false;
  // An accent may be known only as part of a letter, with which the tokenizer composes it.
  return std::ranges::none_of(word, isMark) ||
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
