#include "runtime/training/Dataset.h"

#include "runtime/core/Error.h"
#include "runtime/formats/Checksum.h"
#include "runtime/text/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

Dataset::Dataset(const Corpus &corpus, const heddle_program &program, const Tokenizer &tokenizer,
                 int maxLength, References references)
    : maxLength(std::min<std::int64_t>(maxLength, program.max_length)), keepTexts(references) {
  forEachPair(corpus, [&](const TextPair &pair) { add(pair, corpus, program, tokenizer); });
  if (size() == 0)
    throw Error("{} have nothing to learn from: {}", corpus.name(), summary());
}

void Dataset::add(const TextPair &pair, const Corpus &corpus, const heddle_program &program,
                  const Tokenizer &tokenizer) {
  if (isBlank(pair.source) || isBlank(pair.target)) {
    ++empty;
    return;
  }
  const auto encode = [&](heddle_domain side, const std::filesystem::path &file) {
    try {
      Sequence sequence = side == HEDDLE_SOURCE ? tokenizer.encode(pair.source)
                                                : tokenizer.encodeTarget(pair.target);
      if (side == HEDDLE_TARGET)
        sequence.push_back(static_cast<Token>(program.end_token));
      if (std::ssize(sequence) <= maxLength)
        checkSequence(program, side, sequence);
      return sequence;
    } catch (const Error &error) {
      throw Error("{}, line {}: {}", file.string(), pair.line, error.what());
    }
  };
  const Sequence source = encode(HEDDLE_SOURCE, corpus.source);
  const Sequence target = encode(HEDDLE_TARGET, corpus.target);
  if (std::max(std::ssize(source), std::ssize(target)) > maxLength) {
    ++tooLong;
    return;
  }

  for (const Sequence *side : {&source, &target}) {
    tokens.insert(tokens.end(), side->begin(), side->end());
    starts.push_back(std::ssize(tokens));
  }
  targetCount += std::ssize(target);
  if (keepTexts == References::Keep)
    texts.emplace_back(pair.target);
}

Example Dataset::operator[](std::int64_t pair) const {
  const auto sequence = [&](std::int64_t index) {
    return std::span(tokens).subspan(starts[index], starts[index + 1] - starts[index]);
  };
  return {.source = sequence(2 * pair), .target = sequence((2 * pair) + 1)};
}

std::uint32_t Dataset::checksum() const {
  return checksumOf(asBytes(tokens), checksumOf(asBytes(starts)));
}

std::string Dataset::summary() const {
  std::string text = fmt::format("{} pairs, {} target tokens", size(), targetCount);
  if (empty + tooLong > 0)
    text += fmt::format("; dropped {} empty and {} too long (over {} tokens)", empty, tooLong,
                        maxLength);
  return text;
}

} // namespace heddle::runtime
