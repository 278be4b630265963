#include "runtime/text/Escapes.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"
#include "runtime/text/Typography.h"

namespace heddle::runtime {
namespace {

using NamedCharacter = std::pair<Text, char32_t>;

/// The character that HTML calls `name`, if it is one of those that words and figures have; or 0.
char32_t characterNamed(Text name) {
  static constexpr NamedCharacter characters[] = {
      {U"apos", U'\''},    {U"quot", U'"'},   {U"lsquo", U'‘'},  {U"rsquo", U'’'},
      {U"sbquo", U'‚'},    {U"ldquo", U'“'},  {U"rdquo", U'”'},  {U"bdquo", U'„'},
      {U"laquo", U'«'},    {U"raquo", U'»'},  {U"acute", U'´'},  {U"ndash", U'–'},
      {U"mdash", U'—'},    {U"hellip", U'…'}, {U"shy", 0xad},    {U"nbsp", 0xa0},
      {U"thinsp", 0x2009}, {U"zwnj", 0x200c}, {U"zwj", 0x200d},  {U"iexcl", U'¡'},
      {U"iquest", U'¿'},   {U"szlig", U'ß'},  {U"aelig", U'æ'},  {U"AElig", U'Æ'},
      {U"oelig", U'œ'},    {U"OElig", U'Œ'},  {U"oslash", U'ø'}, {U"Oslash", U'Ø'},
      {U"euro", U'€'},     {U"pound", U'£'},  {U"yen", U'¥'},    {U"deg", U'°'}};
  // The name of an accented letter is the letter and then the accent, as in "eacute".
  static constexpr NamedCharacter accents[] = {
      {U"grave", 0x300}, {U"acute", 0x301}, {U"circ", 0x302},  {U"tilde", 0x303}, {U"uml", 0x308},
      {U"ring", 0x30a},  {U"caron", 0x30c}, {U"cedil", 0x327}, {U"ogon", 0x328}};

  if (const auto *found = std::ranges::find(characters, name, &NamedCharacter::first);
      found != std::end(characters))
    return found->second;
  const auto *accent = std::ranges::find(accents, name.substr(1), &NamedCharacter::first);
  if (accent == std::end(accents))
    return 0;
  const std::u32string letter =
      normalise(std::u32string{name.front(), accent->second}, NormalForm::Composed);
  return letter.size() == 1 ? letter.front() : 0;
}

/// What `escape` stands for, or 0 if it is to stay.
char32_t characterOf(const Regex::Match &escape) {
  const Text decimal = escape[1], hexadecimal = escape[2], name = escape[3], quote = escape[4];
  if (!quote.empty())
    return quote.front();
  if (!name.empty())
    return characterNamed(name);
  if (decimal.empty() && hexadecimal.empty())
    return 0;
  const auto c =
      static_cast<char32_t>(decimal.empty() ? std::stoul(encodeUtf8(hexadecimal), nullptr, 16)
                                            : std::stoul(encodeUtf8(decimal)));
  // HTML reads these numbers as bytes of Windows-1252, of which five mean nothing.
  constexpr Text windows = U"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";
  if (c >= 0x80 && c < 0xa0)
    return windows[c - 0x80] == U' ' ? 0 : windows[c - 0x80];
  const bool isPrintable = c >= 0xa0 && c <= 0x10ffff && (c < 0xd800 || c > 0xdfff) &&
                           !isOneOf(c, U"\u2028\u2029\ufeff");
  return isPrintable || isOneOf(c, U"'\"") ? c : 0;
}

bool isInWord(Text text, std::size_t begin, std::size_t end) {
  return !isSpace(at(text, begin - 1)) && begin > 0 && isLetter(at(text, end)) &&
         !isOneOf(text[begin - 1], U"([{=,:");
}

} // namespace

Escapes::Escapes(Text source) : line(source) {
  // An escaped backslash is matched only so that it does not begin another escape.
  static const Regex pattern(UR"((?x)
      & (?:amp;){0,3} \# ([0-9]{1,7}) ;
    | (?| & (?:amp;){0,3} \#[xX] ([0-9A-Fa-f]{1,6}) ; | \\u ([0-9A-Fa-f]{4}) | \\x (2[27]) )
    | & (?:amp;){0,3} ([A-Za-z]{2,8}) ;
    | (?| \\ (["']) | (?<=\p{L}) '(') (?=\p{L}) )
    | \\\\)");
  std::vector<Regex::Match> escapes;
  std::u32string unescaped;
  std::size_t from = 0;
  while (auto escape = pattern.find(source, from)) {
    unescaped += source.substr(from, beginOf(escape->front(), source) - from);
    from = endOf(escape->front(), source);
    escapes.push_back(std::move(*escape));
  }
  unescaped += source.substr(from);
  const bool hasApostrophe = isOneOf(U'\'', unescaped), hasQuote = isOneOf(U'"', unescaped);

  std::size_t done = 0;
  const auto copyUpTo = [&](std::size_t end) {
    for (; done < end; ++done) {
      decoded += source[done];
      offsets.push_back(done);
    }
  };
  for (const Regex::Match &escape : escapes) {
    const char32_t c = characterOf(escape);
    const std::size_t begin = beginOf(escape.front(), source), end = endOf(escape.front(), source);
    // Beside bare quotation marks, only an escaped apostrophe could be told from them afterwards.
    const bool isMixed = (c == U'\'' && hasApostrophe) || (c == U'"' && hasQuote);
    if (c == 0 || (isMixed && (c == U'"' || !isInWord(source, begin, end))))
      continue;
    copyUpTo(begin);
    done = end;
    decoded += c;
    offsets.push_back(begin);
    spellings.insert({c, {.escape = std::u32string(escape.front()), .onlyInWords = isMixed}});
  }
  copyUpTo(source.size());
  offsets.push_back(source.size());
}

Text Escapes::original(std::size_t begin, std::size_t end) const {
  return Text(line).substr(offsets[begin], offsets[end] - offsets[begin]);
}

Text Escapes::escapeFor(Text translation, std::size_t index) const {
  if (spellings.empty())
    return {};
  auto found = spellings.find(translation[index]);
  // For &quot; a model may write the quotation marks of its own language.
  if (const auto plain = plainForm(translation[index]);
      found == spellings.end() && plain && plain->size() == 1)
    found = spellings.find(plain->front());
  if (found == spellings.end() ||
      (found->second.onlyInWords && !isInWord(translation, index, index + 1)))
    return {};
  return found->second.escape;
}

} // namespace heddle::runtime
