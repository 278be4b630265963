#include "runtime/pipeline/RawMethod.h"

#include "runtime/text/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

Passages RawMethod::plan(std::string line) const {
  Passages passages;
  if (isBlank(line))
    return passages;
  if (repairUtf8(line))
    passages.push_back(Passage::copy("", {Notice::invalidEncoding()}));
  Sequence source;
  try {
    source = tokenizer.encode(line);
    checkSequence(program, inputSide(program), source);
    const std::int64_t room =
        program.max_length - (hasSource(program) ? 0 : std::ssize(source) - 1);
    passages.push_back(
        {.source = std::move(source), .resume = [this, room](const Outcome &outcome) {
           return Passages{conclude(outcome, room)};
         }});
  } catch (const Error &error) {
    passages.push_back(Passage::copy("", {Notice::unfitSequence(error, source.size(), program)}));
  }
  return passages;
}

/// The model had positions for `room` more tokens.
Passage RawMethod::conclude(const Outcome &outcome, std::int64_t room) const {
  if (outcome.ending == Ending::NonFinite)
    return Passage::copy("", {Notice::nonFinite()});
  Passage passage{.alternatives = {spell(outcome)}};
  for (const Hypothesis &hypothesis : outcome.runnersUp)
    passage.alternatives.push_back(spell(hypothesis));

  if (outcome.ending == Ending::LengthLimit)
    passage.notices.push_back(Notice::cutOff(std::ssize(outcome.tokens), room));
  else if (hasSource(program) && isBlank(passage.alternatives.front().text))
    passage.notices.push_back(
        {Notice::Kind::EmptyTranslation, "the model gave an empty translation"});
  return passage;
}

Alternative RawMethod::spell(const Hypothesis &hypothesis) const {
  std::string text = tokenizer.decode(hypothesis.tokens);
  // A tokenizer with byte pieces can spell a line break, which would shift every later line.
  if (!keepsLineBreaks)
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return {.text = std::move(text), .score = hypothesis.score};
}

} // namespace heddle::runtime
