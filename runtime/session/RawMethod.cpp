#include "runtime/session/RawMethod.h"

#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

Plan RawMethod::plan(const Segment &segment) const {
  if (isBlank(segment.text))
    return {};
  Sequence source;
  try {
    source = tokenizer.encode(segment.text);
    checkSequence(program, inputSide(program), source);
  } catch (const Error &error) {
    return {{Passage::copy("", {Notice::unfitSequence(error, source.size(), program)})}};
  }
  const auto resume = [this, source](const Outcome &outcome) {
    return Passages{conclude(source, outcome)};
  };
  const FrameLength frameLength = frame.measure(source);
  return {{Passage{.source = std::move(source),
                   .constraints = {.frame = frameLength, .firstToken = tokenizer.firstToken()},
                   .resume = resume}}};
}

Passage RawMethod::conclude(const Sequence &source, const Outcome &outcome) const {
  if (outcome.ending == Ending::NonFinite)
    return Passage::copy("", {Notice::nonFinite()});
  Passage passage{.alternatives = {spell(outcome)},
                  .origin = TokenPair{.source = source, .target = outcome.tokens}};
  for (const Hypothesis &hypothesis : outcome.runnersUp)
    passage.alternatives.push_back(spell(hypothesis));

  // A prompt takes positions from what follows it.
  const std::int64_t room = program.max_length - (hasSource(program) ? 0 : std::ssize(source) - 1);
  if (outcome.ending == Ending::LengthLimit)
    passage.notices.push_back(Notice::cutOff(std::ssize(outcome.tokens), room));
  else if ((hasSource(program) || taskOf(program).translates != 0) &&
           isBlank(passage.alternatives.front().text))
    passage.notices.push_back(
        {Notice::Kind::EmptyTranslation, "the model gave an empty translation"});
  return passage;
}

Alternative RawMethod::spell(const Hypothesis &hypothesis) const {
  std::string text = tokenizer.decode(hypothesis.tokens);
  // A tokenizer with byte pieces can spell a line break, which would shift every later line.
  if (!keepsLineBreaks)
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  // The space after a prompt such as "German:" is no part of a translation.
  if (!frame.empty() && taskOf(program).translates != 0)
    text.erase(0, text.find_first_not_of(' '));
  return {.text = std::move(text), .score = hypothesis.score};
}

} // namespace heddle::runtime
