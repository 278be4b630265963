#include "runtime/search/Search.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// This was chosen by the BLEU of translations, which says nothing of summaries or continuations.
constexpr float translationMargin = 1;

void checkCount(const char *name, int count) {
  if (count < 0)
    throw Error("{} is {}, and cannot be negative", name, count);
}

void checkFactor(const char *name, float factor) {
  if (std::isnan(factor) || factor < minFactor || factor > maxFactor)
    throw Error("{} is {}, and must be from {} to {}", name, factor, minFactor, maxFactor);
}

void checkSampling(const Sampling &sampling, int beamSize) {
  if (beamSize != 1)
    throw Error("sampling draws one sequence, but the beam size is {}", beamSize);
  checkFactor("the temperature", sampling.temperature);
  checkCount("top-k", sampling.topK);
  if (std::isnan(sampling.topP) || sampling.topP <= 0 || sampling.topP > 1)
    throw Error("top-p is {}, and must be above 0 and at most 1", sampling.topP);
}

void checkTokens(const char *name, std::span<const Token> tokens, const heddle_program &program) {
  try {
    checkSequence(program, HEDDLE_TARGET, tokens);
  } catch (const Error &error) {
    throw Error("{}: {}", name, error.what());
  }
}

void checkForced(const char *name, std::optional<Token> token, const heddle_program &program) {
  if (token && token != noToken)
    checkTokens(name, {&*token, 1}, program);
}

} // namespace

int defaultBeamSize(const SearchOptions &options, const heddle_program &program) {
  if (options.sampling)
    return 1;
  const auto own = static_cast<int>(generationOf(program).beam_size);
  return std::max(own > 0 ? own : usualBeamSize, std::min(options.nBest, maxBeamSize));
}

float defaultBeamMargin(const heddle_program &program) {
  return taskOf(program).translates != 0 ? translationMargin : INFINITY;
}

void checkPrefix(std::span<const Token> prefix, const heddle_program &program) {
  if (!prefix.empty())
    checkTokens("the target prefix", prefix, program);
}

void checkOptions(const SearchOptions &options, const heddle_program &program) {
  if (options.beamSize < 1 || options.beamSize > maxBeamSize)
    throw Error("the beam size is {}, and must be from 1 to {}", options.beamSize, maxBeamSize);
  const float penalty = options.lengthPenalty.value_or(1);
  if (std::isnan(penalty) || std::abs(penalty) > maxLengthPenalty)
    throw Error("the length penalty is {0}, and must be from -{1} to {1}", penalty,
                maxLengthPenalty);
  if (const float margin = options.beamMargin.value_or(1); std::isnan(margin) || margin <= 0)
    throw Error("the beam margin is {}, and must be above 0", margin);
  checkCount("the length limit", options.maxLength);
  if (options.nBest < 1 || options.nBest > options.beamSize)
    throw Error("n-best is {}, and must be from 1 to the beam size, {}", options.nBest,
                options.beamSize);
  if (options.sampling)
    checkSampling(*options.sampling, options.beamSize);
  checkCount("the minimum length", options.minLength.value_or(0));
  checkCount("the n-gram that may not repeat", options.noRepeatNgram.value_or(0));
  checkFactor("the repetition penalty", options.repetitionPenalty.value_or(1));
  checkForced("the first token", options.firstToken, program);
  checkForced("the last token", options.lastToken, program);
  for (const Sequence &sequence : options.banned)
    checkTokens("a banned sequence", sequence, program);
}

} // namespace heddle::runtime
