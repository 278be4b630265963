#include "runtime/text/Sentences.h"

#include "runtime/text/ProtectedText.h"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace heddle::runtime {
namespace {

bool isSeparator(char32_t c) { return isOneOf(c, U"\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029"); }
/// These need no space after them.
bool isWideStop(char32_t c) { return isOneOf(c, U"。！？｡"); }
bool isStop(char32_t c) { return isOneOf(c, U".!?…؟۔।॥։።") || isWideStop(c); }
/// Most quotation marks close in one language and open in another.
bool isCloser(char32_t c) { return isOneOf(c, U")]}\"'”’“‘»«›‹）」』】》*_"); }
bool isOpener(char32_t c) { return isOneOf(c, U"([{\"'“‘„‚«»‹›¿¡（「『【《*_"); }

/// What goes with a sentence without being part of what it says.
bool isOrnament(char32_t c) {
  return kindOf(c) == SpanKind::Emoji || kindOf(c) == SpanKind::Markup;
}

/// What is a bullet or a rule when it stands alone.
bool isDecoration(char32_t c) {
  return isOneOf(c, U"-*#_•·‣⁃–—") || classOf(c) == CharacterClass::Symbol ||
         kindOf(c) == SpanKind::Sign;
}

/// The length of "3)", "(b)" or "[x]" and the space after it, or 0.
std::size_t listLabel(Text text) {
  const std::size_t begin = isOneOf(at(text, 0), U"([") ? 1 : 0;
  const std::size_t end = std::max(skip(text, begin, isDigit), begin + 1);
  const bool labelled = isAlphanumeric(at(text, begin)) || (begin > 0 && at(text, begin) == U' ');
  return labelled && isOneOf(at(text, end), U")]") && isSpace(at(text, end + 1)) ? end + 2 : 0;
}

/// `text` without the quotation marks or brackets that enclose all of it, if any do. Around a word
/// or two, they make a model copy the words or drop the marks.
Text unenclose(Text text) {
  static constexpr Text pairs[] = {U"()", U"[]", U"\"\"", U"''",   U"“”",  U"„“",
                                   U"„”", U"‘’", U"‚‘",   U"«»",   U"»«",  U"‹›",
                                   U"**", U"__", U"「」", U"『』", U"（）"};
  const Text whole =
      text.substr(0, skipBack(text, text.size(), [](char32_t c) { return isOneOf(c, U".,;:"); }));
  for (const Text pair : pairs) {
    const std::size_t depth = skip(whole, 0, [&](char32_t c) { return c == pair.front(); });
    if (depth == 0 || whole.size() <= 2 * depth ||
        !whole.ends_with(std::u32string(depth, pair.back())))
      continue;
    const Text inside = whole.substr(depth, whole.size() - (2 * depth));
    // As in: "Yes," she said, "go."
    bool closesEarly = false;
    for (std::size_t i = 0; i < inside.size(); ++i)
      closesEarly |=
          inside[i] == pair.back() && !(isLetter(at(inside, i - 1)) && isLetter(at(inside, i + 1)));
    if (!closesEarly)
      return inside;
  }
  return text;
}

Text peel(Text text) {
  const auto isPadding = [](char32_t c) { return isSpace(c) || isOrnament(c); };
  while (true) {
    text.remove_prefix(skip(text, 0, isPadding));
    const std::size_t bullet = skip(text, 0, isDecoration);
    const std::size_t length = isSpace(at(text, bullet)) ? bullet : listLabel(text);
    if (length == 0)
      break;
    text.remove_prefix(length);
  }
  while (true) {
    text = text.substr(0, skipBack(text, text.size(), isPadding));
    const std::size_t rule = skipBack(text, text.size(), isDecoration);
    if (!isSpace(at(text, rule - 1)))
      return text;
    text = text.substr(0, rule);
  }
}

/// Given a single letter, such as a label or a variable, a model would make something up.
void keepIfWorded(Text text, std::vector<Text> &parts) {
  text = peel(text);
  // Two layers are enough for ("Yes") and "*Yes*", and a bound keeps the time linear.
  for (int layer = 0; layer < 2; ++layer)
    text = peel(unenclose(text));
  if (std::ranges::count_if(text, isLetter) > 1 || std::ranges::any_of(text, isUnspaced))
    parts.push_back(text);
}

/// "e.g", "U.S" or "Ph.D", given without the last full stop.
bool isDotted(Text word) {
  const std::size_t last = word.rfind(U'.');
  return last != Text::npos && isLetter(at(word, last - 1)) && word.size() - last <= 3 &&
         std::ranges::none_of(word, isDigit);
}

/// Whether the full stop at `stop` marks an initial or an abbreviation.
bool shortensWord(Text text, std::size_t stop, const Language &language) {
  constexpr std::size_t longestAbbreviation = 16;
  if (text[stop] != U'.' || isStop(at(text, stop - 1)))
    return false;
  const Text before = text.substr(0, stop).substr(stop - std::min(stop, longestAbbreviation));
  const std::size_t begin = skipBack(before, before.size(), [](char32_t c) {
    return isAlphanumeric(c) || isMark(c) || c == U'.';
  });
  Text word = before.substr(begin);
  word.remove_prefix(word.rfind(U"..") == Text::npos ? 0 : word.rfind(U"..") + 2);
  // Not the T of "CAN'T" or "AT&T", nor the C of "5 °C".
  const bool isInitial =
      word.size() == 1 && isUpper(word[0]) && !isOneOf(at(before, begin - 1), U"'’&°/");
  // The z of "z. B." has the rest of its abbreviation after it.
  const std::size_t next = skip(text, stop + 1, isSpace);
  const bool isSpacedOut = word.size() == 1 && isLetter(word[0]) && isLetter(at(text, next)) &&
                           at(text, next + 1) == U'.';
  return isInitial || isSpacedOut || isDotted(word) || language.abbreviates(word, at(text, next));
}

/// Where the quotation marks, brackets and ornaments end that trail a stop.
std::size_t skipTrail(Text text, std::size_t from) {
  // With no space to tell by, these are taken as Chinese has them.
  const Text opening = isWideStop(text[from]) ? U"“‘" : U"";
  const auto trails = [&](char32_t c) {
    return isStop(c) || isOrnament(c) || (isCloser(c) && !isOneOf(c, opening));
  };
  const std::size_t end = skip(text, from, trails);
  // French puts a space before a closing guillemet.
  const bool spacedCloser =
      isSpace(at(text, end)) && at(text, end + 1) == U'»' && !isAlphanumeric(at(text, end + 2));
  return spacedCloser ? skip(text, end + 1, trails) : end;
}

void splitField(Text field, const Language &language, std::vector<Text> &sentences) {
  std::size_t begin = 0;
  for (std::size_t i = 0; i < field.size();) {
    if (!isStop(field[i])) {
      ++i;
      continue;
    }
    const std::size_t stop = std::exchange(i, skipTrail(field, i));
    const bool parted =
        isSpace(at(field, i)) || isOrnament(field[i - 1]) || isWideStop(field[stop]);
    if (!parted)
      continue;
    const char32_t next = at(field, skip(field, i, [](char32_t c) {
                               return isSpace(c) || isOrnament(c) || isOpener(c) || isDecoration(c);
                             }));
    // A quotation that ends in "U.S." is over, whatever its last word.
    const bool isBare = i == stop + 1;
    if (isLower(next) || isStop(next) || isOneOf(next, U",;:") ||
        (isBare && shortensWord(field, stop, language)))
      continue;
    keepIfWorded(field.substr(begin, i - begin), sentences);
    begin = i;
  }
  keepIfWorded(field.substr(begin), sentences);
}

/// The harm of cutting before `i`, as a share of the sentence by which to prefer a better place to
/// a more central one. Nothing inside a word.
std::optional<double> harmOfCut(Text text, std::size_t i, const Language &language) {
  const char32_t left = text[i - 1], right = text[i];
  if (isSpace(left) || isMark(right))
    return std::nullopt;
  if (isOneOf(left, U"，、；："))
    return 0.15;
  if (!isSpace(right)) {
    const bool inWord = isSpacedAlphanumeric(left) || isMark(left);
    const bool inNumber = isDigit(right) && isOneOf(left, U".,:");
    return inWord || inNumber || !isAlphanumeric(right) ? std::nullopt : std::optional(0.8);
  }
  if (isStop(left))
    return shortensWord(text, i - 1, language) ? 0.2 : 0;
  if (isOneOf(left, U";:–—"))
    return 0.1;
  return left == U',' ? 0.15 : 0.4;
}

template <class Handler>
void forEachField(Text line, const Handler &use) {
  while (!line.empty()) {
    const std::size_t end = skip(line, 0, std::not_fn(isSeparator));
    use(line.substr(0, end));
    line.remove_prefix(skip(line, end, isSeparator));
  }
}

} // namespace

std::vector<Text> findSentences(Text line, const Language &language) {
  std::vector<Text> sentences;
  forEachField(line, [&](Text field) { splitField(field, language, sentences); });
  return sentences;
}

std::vector<Text> findFields(Text line) {
  std::vector<Text> fields;
  forEachField(line, [&](Text field) { keepIfWorded(field, fields); });
  return fields;
}

std::vector<Text> halve(Text sentence, const Language &language) {
  std::size_t cut = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 1; i < sentence.size(); ++i) {
    const auto harm = harmOfCut(sentence, i, language);
    const double offCentre =
        std::abs((static_cast<double>(i) / static_cast<double>(sentence.size())) - 0.5);
    if (harm && *harm + offCentre < least) {
      least = *harm + offCentre;
      cut = i;
    }
  }
  std::vector<Text> halves;
  if (cut > 0) {
    keepIfWorded(sentence.substr(0, cut), halves);
    keepIfWorded(sentence.substr(cut), halves);
  }
  return halves;
}

std::vector<Text> betweenAtoms(Text sentence) {
  std::vector<Text> parts;
  while (!sentence.empty()) {
    const Text part = sentence.substr(0, skip(sentence, 0, std::not_fn(isAtom)));
    // The punctuation that touches an atom is the atom's, like its quotation marks.
    const std::size_t begin = skip(part, 0, std::not_fn(isAlphanumeric));
    const std::size_t end = skipBack(part, part.size(), isOpener);
    if (begin < end)
      keepIfWorded(part.substr(begin, end - begin), parts);
    sentence.remove_prefix(skip(sentence, part.size(), isAtom));
  }
  return parts;
}

InnerStops countInnerStops(Text text, const Language &language) {
  InnerStops count;
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (!isWideStop(text[i]) && !(isStop(text[i]) && isSpace(text[i + 1])))
      continue;
    ++count.all;
    const bool isEllipsis = text[i] == U'…' || at(text, i - 1) == U'.';
    count.full += isEllipsis || shortensWord(text, i, language) ? 0 : 1;
  }
  return count;
}

} // namespace heddle::runtime
