#include "runtime/tokenizer/TextSteps.h"

namespace heddle::runtime {
namespace {

using Kind = TextStep::Kind;

std::u32string replaceMatches(Text text, const Regex &regex, Text replacement) {
  std::u32string result;
  std::size_t done = 0;
  for (const Text match : regex.findAll(text)) {
    result.append(text.substr(done, beginOf(match, text) - done)).append(replacement);
    done = endOf(match, text);
  }
  return result.append(text.substr(done));
}

/// Whether a split keeps two neighbours together, given which of them are matches.
bool joinsNeighbours(Kind kind, bool leftMatches, bool rightMatches) {
  return (kind == Kind::SplitMergedWithPrevious && !leftMatches && rightMatches) ||
         (kind == Kind::SplitMergedWithNext && leftMatches && !rightMatches) ||
         (kind == Kind::SplitContiguous && leftMatches == rightMatches);
}

std::vector<Text> splitAtMatches(Text text, const Regex &regex, const TextStep &step) {
  std::vector<Text> parts;
  std::size_t done = 0;
  bool previousMatches = false;
  const auto takeUpTo = [&](std::size_t end, bool isMatch) {
    const bool matches = isMatch != step.inverts;
    if (!parts.empty() && joinsNeighbours(step.kind, previousMatches, matches))
      parts.back() = Text(parts.back().begin(), text.begin() + end);
    else if (step.kind != Kind::SplitRemoved || !matches)
      parts.push_back(text.substr(done, end - done));
    previousMatches = matches;
    done = end;
  };
  for (const Text match : regex.findAll(text)) {
    if (beginOf(match, text) > done)
      takeUpTo(beginOf(match, text), false);
    takeUpTo(endOf(match, text), true);
  }
  if (done < text.size())
    takeUpTo(text.size(), false);
  return parts;
}

} // namespace

TextSteps::TextSteps(std::span<const TextStep> steps) {
  for (const TextStep &step : steps)
    compiled.push_back({step, Regex(step.pattern)});
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as there are steps.
void TextSteps::runFrom(std::size_t index, Text text, bool isFirst, const Consumer &consume) const {
  if (text.empty())
    return;
  if (index == compiled.size())
    return consume(text);

  const CompiledStep &step = compiled[index];
  const auto continueWith = [&](Text result) { runFrom(index + 1, result, isFirst, consume); };
  const auto prependIf = [&](bool condition) {
    continueWith(condition ? step.text + std::u32string(text) : text);
  };
  switch (step.kind) {
  case Kind::Nfc:
    return continueWith(normalise(text, NormalForm::Composed));
  case Kind::Nfd:
    return continueWith(normalise(text, NormalForm::Decomposed));
  case Kind::Nfkc:
    return continueWith(normalise(text, NormalForm::Compatible));
  case Kind::Replace:
    return continueWith(replaceMatches(text, step.regex, step.text));
  case Kind::Prepend:
    return prependIf(true);
  case Kind::PrependIfAbsent:
    return prependIf(!text.starts_with(step.text));
  case Kind::PrependToFirstIfAbsent:
    return prependIf(isFirst && !text.starts_with(step.text));
  case Kind::SplitRemoved:
  case Kind::SplitIsolated:
  case Kind::SplitMergedWithPrevious:
  case Kind::SplitMergedWithNext:
  case Kind::SplitContiguous:
    for (const Text part : splitAtMatches(text, step.regex, step))
      runFrom(index + 1, part, isFirst && beginOf(part, text) == 0, consume);
  }
}

} // namespace heddle::runtime
