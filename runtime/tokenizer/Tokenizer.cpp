#include "runtime/tokenizer/Tokenizer.h"

#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/TokenizerTables.h"

#include <algorithm>

namespace heddle::runtime {

std::unique_ptr<Tokenizer> Tokenizer::create(const heddle_program &program) {
  const auto tables = TokenizerTables::unpack(asText(program.tokenizer));
  return std::make_unique<Tokenizer>(
      Task::of(program).defaultPair().frame, Codec::create(tables.source),
      tables.target.empty() ? nullptr : Codec::create(tables.target));
}

Sequence Tokenizer::encode(std::string_view text) const {
  // The control tokens of a prompt are part of its text, unlike those that a tokenizer adds.
  const bool isFirst = frame.beforeSource.empty() || (frame.prefix.empty() && frame.suffix.empty());
  const Sequence tokens =
      source().encodePart(frame.prefix + std::string(text) + frame.suffix, {.isFirst = isFirst});
  return joined(joined(frame.beforeSource, tokens), frame.afterSource);
}

Sequence Tokenizer::encodeReply(std::string_view text) const {
  // A reply begins a new word, unless the prompt ends in white space or in a control token.
  const bool endsInToken = !frame.afterSource.empty();
  const std::string ending = endsInToken ? decode({&frame.afterSource.back(), 1}) : frame.suffix;
  const bool needsSpace = ending.empty() ? !endsInToken : !isBlank({&ending.back(), 1});
  const std::string reply = (needsSpace && !text.starts_with(' ') ? " " : "") + std::string(text);

  // Some tokenizers put a space before each text, so the reply is tokenized after that ending.
  const Sequence before = encodeBare(ending), both = encodeBare(ending + reply);
  const auto [unmatched, own] = std::ranges::mismatch(before, both);
  return joined(frame.beforeTarget,
                unmatched == before.end() ? Sequence(own, both.end()) : encodeBare(reply));
}

} // namespace heddle::runtime
