#include "runtime/text/IcuMessage.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {

struct IcuMessage::Choice {
  struct Branch {
    Text selector;
    /// What is inside its braces.
    Range body;
  };

  Range whole;
  bool isPlural;
  std::vector<Branch> branches = {};
};

namespace {

/// No real message nests its choices deeper.
constexpr int deepestChoice = 16;
/// Longer text around a choice is more than its sentence, and is translated only once.
constexpr std::size_t longestContext = 400;
/// These are around the number of a choice that stands as an atom in its sentence.
constexpr char32_t choiceBegins = 0xfdd3, choiceEnds = 0xfdd4;

/// Where the syntax at `index` ends. An apostrophe before a brace quotes all up to the next one.
std::size_t skipQuoted(Text text, std::size_t index) {
  if (text[index] != U'\'' || !isOneOf(at(text, index + 1), U"'{}"))
    return index + 1;
  return std::min(text.find(U'\'', index + 1), text.size() - 1) + 1;
}

/// The index of the brace that closes the one before `index`, or the size of `text`.
std::size_t closingBrace(Text text, std::size_t index) {
  for (int depth = 1; index < text.size(); index = skipQuoted(text, index))
    if (depth += int{text[index] == U'{'} - int{text[index] == U'}'}; depth == 0)
      break;
  return index;
}

/// A number that a plural's `selector` takes in most languages, unless any large one does.
std::optional<std::int64_t> countFor(Text selector) {
  constexpr std::size_t longestNumber = 9;
  if (selector.starts_with(U'=') && selector.size() > 1 && selector.size() <= longestNumber &&
      selector.find_first_not_of(U"0123456789", 1) == Text::npos)
    return std::stoll(encodeUtf8(selector.substr(1)));
  constexpr Text small[] = {U"zero", U"one", U"two", U"few"};
  const auto *found = std::ranges::find(small, selector);
  return found == std::end(small) ? std::nullopt : std::optional(found - std::begin(small));
}

/// `body` with a span for each # that stands for its plural's number.
DecodedSegment withCounts(const DecodedSegment &body) {
  DecodedSegment counted;
  std::size_t done = 0;
  for (std::size_t i = 0; i < body.text.size(); i = skipQuoted(body.text, i)) {
    if (body.text[i] == U'{')
      i = std::min(closingBrace(body.text, i + 1), body.text.size() - 1);
    if (body.text[i] != U'#' || at(body.text, i - 1) == U'\'')
      continue;
    counted += body.slice(done, i);
    counted += {.text = U"#", .spans = {{.begin = 0, .end = 1, .kind = SpanKind::Count}}};
    done = i + 1;
  }
  return counted += body.slice(done, body.text.size());
}

/// A translation may have put an apostrophe where it would quote, as French does in "l'{name}".
std::u32string withoutNewQuotes(std::u32string translation, Text source) {
  static const Regex quote(UR"((?<!')'(?=[{}#\x{fdd3}]|$))");
  if (quote.find(source))
    return translation;
  for (const Text apostrophe : quote.findAll(translation))
    translation[beginOf(apostrophe, translation)] = U'’';
  return translation;
}

/// Takes the whole words that all `texts` begin with off them, and returns those. It stops at any
/// syntax that means something else outside a choice, or that must close where it opened.
std::u32string takeCommonStart(std::span<std::u32string> texts, char32_t opening,
                               char32_t closing) {
  const Text first = texts.front();
  std::size_t length = 0;
  int depth = 0;
  for (std::size_t i = 0; i < first.size() && !isOneOf(first[i], U"#<>'") &&
                          std::ranges::all_of(
                              texts, [&](Text text) { return at(text, i) == first[i]; });
       ++i) {
    depth += int{first[i] == opening} - int{first[i] == closing};
    const bool endsWord = !isAlphanumeric(first[i]) && !isMark(first[i]) && first[i] != U'-';
    length = depth == 0 && (endsWord || isUnspaced(first[i])) ? i + 1 : length;
  }
  std::u32string common(first.substr(0, length));
  for (std::u32string &text : texts)
    text.erase(0, length);
  return common;
}

std::u32string takeCommonEnd(std::span<std::u32string> texts) {
  std::ranges::for_each(texts, std::ranges::reverse);
  std::u32string common = takeCommonStart(texts, U'}', U'{');
  std::ranges::for_each(texts, std::ranges::reverse);
  std::ranges::reverse(common);
  return common;
}

} // namespace

std::vector<IcuMessage::Choice> IcuMessage::findChoices(Text text) {
  static const Regex head(
      UR"((?x) \{ \s*+ [^\s{},]++ \s*+ , \s*+ (plural|selectordinal|select) \s*+ ,
                                   (?: \s*+ offset: \s*+ \d++ )?+)");
  static const Regex selector(UR"(\s*+([^\s{}]++)\s*+\{)");
  std::vector<Choice> choices;
  for (std::size_t i = 0; i < text.size(); i = skipQuoted(text, i)) {
    if (text[i] != U'{')
      continue;
    const auto match = head.matchAt(text, i);
    if (!match) {
      i = std::min(closingBrace(text, i + 1), text.size() - 1);
      continue;
    }
    Choice choice{.whole = {.begin = i}, .isPlural = (*match)[1] != U"select"};
    i = endOf(match->front(), text);
    while (const auto branch = selector.matchAt(text, i)) {
      const std::size_t begin = endOf(branch->front(), text), end = closingBrace(text, begin);
      choice.branches.push_back({.selector = (*branch)[1], .body = {begin, end}});
      i = std::min(end + 1, text.size());
    }
    i = skip(text, i, isSpace);
    if (at(text, i) != U'}' || choice.branches.empty())
      return {};
    choice.whole.end = i + 1;
    choices.push_back(std::move(choice));
  }
  return choices;
}

std::optional<IcuMessage> IcuMessage::parse(const DecodedSegment &segment) {
  if (segment.text.find_first_of(std::u32string{choiceBegins, choiceEnds}) != Text::npos ||
      findChoices(segment.text).empty())
    return std::nullopt;
  IcuMessage message;
  message.root = message.divide(segment, 0);
  return message;
}

IcuMessage::Assembly IcuMessage::divide(const DecodedSegment &message, int depth) {
  const std::vector<Choice> choices =
      depth < deepestChoice ? findChoices(message.text) : std::vector<Choice>();
  if (choices.size() == 1) {
    const DecodedSegment before = message.slice(0, choices[0].whole.begin);
    const DecodedSegment after = message.slice(choices[0].whole.end, message.text.size());
    // A span is a thing of which there must be only one, or a # that would change its meaning.
    const std::u32string context = before.text + after.text;
    if (before.spans.empty() && after.spans.empty() && context.size() <= longestContext &&
        !isOneOf(U'#', context))
      return divideChoice(message, choices[0], before, after, depth);
  }

  // Otherwise each choice is an atom of the sentence, and its branches are translated alone.
  DecodedSegment sentence{.count = message.count};
  std::vector<Assembly> inner;
  std::size_t done = 0;
  for (const Choice &choice : choices) {
    const std::u32string atom =
        choiceBegins + decodeUtf8(std::to_string(inner.size())) + choiceEnds;
    sentence += message.slice(done, choice.whole.begin);
    sentence +=
        {.text = atom, .spans = {{.begin = 0, .end = atom.size(), .kind = SpanKind::Verbatim}}};
    inner.push_back(divideChoice(message, choice, {}, {}, depth));
    done = choice.whole.end;
  }
  leaves.push_back(sentence += message.slice(done, message.text.size()));
  return [inner, index = leaves.size() - 1, source = sentence.text](auto translations) {
    const std::u32string text = withoutNewQuotes(translations[index], source);
    std::u32string assembled;
    std::size_t from = 0;
    for (std::size_t atom; (atom = text.find(choiceBegins, from)) != Text::npos;) {
      assembled.append(text, from, atom - from);
      from = text.find(choiceEnds, atom) + 1;
      assembled += inner.at(std::stoul(encodeUtf8(Text(text).substr(atom + 1, from - atom - 2))))(
          translations);
    }
    return assembled.append(text, from);
  };
}

IcuMessage::Assembly IcuMessage::divideChoice(const DecodedSegment &message, const Choice &choice,
                                              const DecodedSegment &before,
                                              const DecodedSegment &after, int depth) {
  // There is syntax before each branch, and after the last.
  std::vector<std::u32string> syntax;
  std::vector<Assembly> branches;
  std::size_t done = choice.whole.begin;
  for (const auto &[selector, body] : choice.branches) {
    syntax.emplace_back(message.text, done, body.begin - done);
    const DecodedSegment own = message.slice(body.begin, body.end);
    DecodedSegment whole = before;
    (whole += choice.isPlural ? withCounts(own) : own) += after;
    whole.count = choice.isPlural ? countFor(selector) : message.count;
    branches.push_back(divide(whole, depth + 1));
    done = body.end;
  }
  syntax.emplace_back(message.text, done, choice.whole.end - done);

  return [syntax, branches,
          hasContext = !before.text.empty() || !after.text.empty()](auto translations) {
    std::vector<std::u32string> texts;
    texts.reserve(branches.size());
    for (const Assembly &branch : branches)
      texts.push_back(branch(translations));
    // Branches that have come out the same have nothing that is theirs alone.
    const bool factors = hasContext && std::ranges::count(texts, texts.front()) < std::ssize(texts);
    const std::u32string end = factors ? takeCommonEnd(texts) : U"";
    std::u32string assembled = factors ? takeCommonStart(texts, U'{', U'}') : U"";
    for (std::size_t i = 0; i < texts.size(); ++i)
      assembled += syntax[i] + texts[i];
    return assembled + syntax.back() + end;
  };
}

} // namespace heddle::runtime
