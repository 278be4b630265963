#include "runtime/text/Glossary.h"

#include "runtime/support/Random.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <utility>

namespace heddle::runtime {
namespace {

/// A shorter word would be found inside many others by chance.
constexpr std::size_t shortestStem = 4;
/// Inflection replaces up to so many letters of a word, with up to so many others.
constexpr std::size_t mostDropped = 2, mostAdded = 3;

/// Each is an ending, then after a colon what it replaces, and then "!" if only verbs have it.
Text endingsOf(std::string_view language) {
  static constexpr std::pair<std::string_view, Text> table[] = {
      {"en", U"s es ies:y ed! ed:e! ied:y! ing! ing:e!"},
      {"de", U"e n s en er es em ern t:en! te:en! ten:en! et:en!"},
      {"nl", U"s e en t:en!"},
      {"fr", U"s x e es aux:al e:er! ez:er! ent:er! é:er! ée:er! és:er! ées:er!"},
      {"es", U"s es ces:z a:o as:o ones:ón"},
      {"pt", U"s es ns:m a:o as:o ões:ão"},
      {"it", U"i:o i:e e:a a:o e:o"},
      {"ro", U"ul ului i ii e le ele lor ilor elor a:ă e:ă ei:ă"},
      {"ru", U"а у ом е ы и ов ам ами ах ы:а и:а е:а у:а ой:а и:я ю:я ей:я я:е ю:е ем:е и:ь"}};
  for (const auto &[code, endings] : table)
    if (code == language)
      return endings;
  return {};
}

/// A hyphen counts as a space, and all apostrophes are one.
std::vector<Range> wordsOfTerm(Text text) {
  std::vector<Range> words = findWords(text);
  std::erase_if(words, [&](Range word) { return isOneOf(text[word.begin], U"-‐‑"); });
  return words;
}
std::u32string keyOf(Text word) { return word == U"’" ? U"'" : inLowerCase(word); }

/// The hash of the words that have `key`, and then of one that is `stem` with `ending`.
std::uint64_t withWord(std::uint64_t key, Text stem, Text ending = {}) {
  for (const Text part : {stem, ending, Text(U" ")})
    for (const char32_t c : part)
      key = hashOf(key, c);
  return std::max<std::uint64_t>(key, 1);
}

std::u32string composed(std::string_view text) {
  std::u32string codes = decodeUtf8(text);
  return codes.size() == text.size() ? codes : normalise(codes, NormalForm::Composed);
}

/// One character for one, without case or accents, as a plural may gain an umlaut.
std::u32string bareLetters(Text text) {
  std::u32string bare = inLowerCase(text);
  for (char32_t &c : bare)
    if (c >= 0xc0 && c < 0x250)
      c = normalise({&c, 1}, NormalForm::Decomposed).front();
  std::ranges::replace(bare, U'’', U'\'');
  return bare;
}

/// Where a form of `word` ends that `text` has at `from`, or nothing. A compound may go on after
/// it.
std::optional<std::size_t> endOfForm(Text text, std::size_t from, Text word, bool mayChangeEnding) {
  const std::size_t common = std::ranges::mismatch(word, text.substr(from)).in1 - word.begin();
  const std::size_t end =
      skip(text, from + common, [](char32_t c) { return isLetter(c) && !isUnspaced(c); });
  const std::size_t added = end - from - common;
  if (common == word.size()) {
    if (added <= (word.size() < shortestStem ? 1 : mostAdded) && isLetter(word.back()))
      return end;
    const bool mayGoOn =
        word.size() >= shortestStem || !isLetter(word.back()) || isUnspaced(word.back());
    return mayGoOn ? std::optional(from + common) : std::nullopt;
  }
  const bool isInflected = mayChangeEnding && common >= shortestStem &&
                           word.size() - common <= mostDropped && added <= mostAdded &&
                           (added > 0 || word.size() - common == 1);
  return isInflected ? std::optional(end) : std::nullopt;
}

std::optional<std::size_t> findForm(Text translation, Text target) {
  const std::u32string text = bareLetters(translation), bare = bareLetters(target);
  const std::vector<Range> words = wordsOfTerm(bare);
  for (std::size_t begin = 0; begin < text.size() && !words.empty(); ++begin) {
    const bool inWord = isLetter(at(text, begin - 1)) && !isUnspaced(text[begin]);
    if (text[begin] != bare[words.front().begin] || (inWord && bare.size() < shortestStem))
      continue;
    // A noun with a capital, as German has, is not the verb of the same stem.
    const bool isOtherWord =
        isUpper(target.front()) && !isUpper(translation[skipBack(text, begin, isLetter)]);
    std::optional<std::size_t> next = begin;
    for (std::size_t i = 0; i < words.size() && next; ++i) {
      const std::size_t from =
          skip(text, *next, [](char32_t c) { return isSpace(c) || c == U'-'; });
      next = endOfForm(text, from, words[i].in(bare), !isOtherWord);
    }
    if (next)
      return begin;
  }
  return std::nullopt;
}

/// Whether `found` can be `term`, given their capitals. "IT" is not "it", nor is "Apple", as a name
/// to keep, "apple".
bool fitsCase(const Term &term, Text found) {
  const auto capitals = std::ranges::count_if(term.source, isUpper);
  if (capitals > 1 && term.source.size() <= shortestStem &&
      std::ranges::none_of(term.source, isLower))
    return std::ranges::count_if(found, isUpper) >= capitals;
  return !term.isKept || capitals == 0 || std::ranges::any_of(found, isUpper);
}

/// The one of `homographs` that `found` is, or null. A target with a capital is taken for a noun.
const Term *chooseHomograph(std::span<const Term> homographs, Text found, bool isVerb) {
  const Term *best = nullptr;
  for (const Term &term : homographs) {
    const bool isNoun =
        term.isKept || (isUpper(term.targets.front().front()) && !isUpper(term.source.front()));
    if (fitsCase(term, found) && !(isVerb && isNoun) &&
        (best == nullptr || term.source.front() == found.front()))
      best = &term;
  }
  return best;
}

} // namespace

std::optional<std::size_t> Term::findIn(Text translation) const {
  if (isKept) {
    const std::size_t place = inLowerCase(translation).find(inLowerCase(source));
    return place == Text::npos ? std::nullopt : std::optional(place);
  }
  for (const std::u32string &target : targets)
    if (const auto place = findForm(translation, target))
      return place;
  return std::nullopt;
}

Glossary::Glossary(const Language &sourceLanguage) : endings{{}} {
  static const Regex entry(UR"(([^ :!]++):?([^ !]*+)(!?))");
  const Text list = endingsOf(sourceLanguage.code);
  for (std::size_t from = 0; const auto match = entry.find(list, from);
       from = endOf(match->front(), list))
    endings.push_back(
        {.inflected = (*match)[1], .plain = (*match)[2], .isVerbal = !(*match)[3].empty()});
}

std::size_t Glossary::placeOf(std::uint64_t key) const {
  std::size_t place = key & (table.size() - 1);
  while (table[place].key != 0 && table[place].key != key)
    place = (place + 1) & (table.size() - 1);
  return place;
}

std::vector<Term> &Glossary::termsAt(std::uint64_t key) {
  if (2 * entries >= table.size())
    for (Entry &entry : std::exchange(table, std::vector<Entry>(2 * table.size())))
      if (entry.key != 0)
        table[placeOf(entry.key)] = std::move(entry);
  Entry &entry = table[placeOf(key)];
  entries += std::exchange(entry.key, key) == 0 ? 1 : 0;
  return entry.terms;
}

void Glossary::add(std::string_view sourceText, std::string_view targetText) {
  std::u32string source = composed(sourceText);
  const bool isKept = isBlank(targetText) || targetText == sourceText;
  std::u32string target = isKept ? source : composed(targetText);
  std::vector<Term> *homographs = nullptr;
  for (std::uint64_t key = 0; const Range word : wordsOfTerm(source))
    homographs = &termsAt(key = withWord(key, keyOf(word.in(source))));
  if (homographs == nullptr)
    return;
  if (const auto same = std::ranges::find(*homographs, source, &Term::source);
      same != homographs->end()) {
    same->targets.push_back(std::move(target));
    same->isKept = same->isKept && isKept;
    return;
  }
  homographs->push_back({.source = std::move(source), .targets = {}, .isKept = isKept});
  homographs->back().targets.push_back(std::move(target));
}

std::vector<Glossary::Prefix> Glossary::extend(std::span<const Prefix> prefixes, Text word) const {
  std::vector<Prefix> longer;
  for (const Prefix &prefix : prefixes) {
    for (const auto &[inflected, plain, isVerbal] : endings) {
      const Text stem = word.substr(0, word.size() - inflected.size());
      if (!word.ends_with(inflected) || (!inflected.empty() && stem.size() + 1 < shortestStem))
        continue;
      if (const Entry &entry = table[placeOf(withWord(prefix.key, stem, plain))]; entry.key != 0)
        longer.push_back(
            {.key = entry.key, .terms = entry.terms, .isVerb = prefix.isVerb || isVerbal});
    }
  }
  return longer;
}

std::vector<FoundTerm> Glossary::find(const ProtectedText &line, Text sentence) const {
  const std::vector<Range> words = wordsOfTerm(sentence);
  const auto spelled = [&](Range word) {
    const char32_t c = sentence[word.begin];
    return kindOf(c) == SpanKind::Foreign ? line.spanOf(c) : word.in(sentence);
  };

  std::vector<FoundTerm> found;
  for (std::size_t first = 0; first < words.size();) {
    std::optional<FoundTerm> best;
    std::size_t next = first + 1;
    std::u32string text;
    std::vector<Prefix> prefixes(1);
    for (std::size_t last = first; last < words.size() && !prefixes.empty(); ++last) {
      text += spelled(words[last]);
      prefixes = extend(prefixes, keyOf(spelled(words[last])));
      for (const Prefix &prefix : prefixes) {
        if (const Term *term = chooseHomograph(prefix.terms, text, prefix.isVerb)) {
          best = {.place = {words[first].begin, words[last].end}, .term = term};
          next = last + 1;
          break;
        }
      }
    }
    if (best)
      found.push_back(*best);
    first = next;
  }
  return found;
}

} // namespace heddle::runtime
