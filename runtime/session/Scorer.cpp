#include "runtime/session/Scorer.h"

#include "runtime/support/Utf8.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

/// Of both sides, unless one pair has more. It is enough for an efficient GEMM.
constexpr std::size_t tokensInBatch = 512;

float logProbability(std::span<const float> logits, Token token) {
  const float largest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits)
    sum += std::exp(logit - largest);
  return static_cast<float>(logits[token] - largest - std::log(sum));
}

} // namespace

Sequence encodeGivenTarget(const heddle_program &program, const Tokenizer &tokenizer,
                           std::string_view text) {
  const bool isReply = !hasSource(program) && taskOf(program).translates != 0 &&
                       tokenizer.hasPrompt(program.end_token);
  return isReply ? tokenizer.encodeReply(text) : tokenizer.encodeTarget(text);
}

Sequence Scorer::decoderInput(const Sequence &source, const Sequence &target) const {
  Sequence input = hasSource(program) ? Sequence{static_cast<Token>(program.start_token)} : source;
  input.insert(input.end(), target.begin(), target.end());
  return input;
}

void Scorer::check(const Sequence &source, const Sequence &target) const {
  checkSequence(program, inputSide(program), source);
  checkSequence(program, HEDDLE_TARGET, decoderInput(source, target));
}

void Scorer::checkScorable(const Sequence &source, const Sequence &target) const {
  check(source, target);
  for (const Token &token : target)
    if (columnOf(program, token) < 0)
      throw Error("the model cannot score '{}' (token {}), as --vocabulary-from left it out; build "
                  "it without that flag, or with this text in the sample",
                  tokenizer.decode({&token, 1}), token);
}

std::vector<float> Scorer::logits(std::span<const Sequence> sources,
                                  std::span<const Sequence> targets) {
  std::vector<Sequence> inputs;
  inputs.reserve(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i)
    inputs.push_back(decoderInput(sources[i], targets[i]));
  std::vector<float> result;
  withRunner([&](Runner &runner) { result = runner.forward(sources, inputs); });

  // Those that follow a prompt's tokens, but for its last, are not the target's.
  const std::int64_t width = program.vocabulary[HEDDLE_TARGET];
  auto next = result.begin();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const std::int64_t own = std::ssize(targets[i]) + 1;
    next = result.erase(next, next + ((std::ssize(inputs[i]) - own) * width)) + (own * width);
  }
  return result;
}

AttentionMap Scorer::attention(const TokenPair &pair, const AttentionOptions &options) {
  Sequence input = decoderInput(pair.source, pair.target);
  input.resize(std::min<std::size_t>(input.size(), program.max_length));
  const int layer = options.layer >= 0
                        ? options.layer
                        : std::max(static_cast<int>(program.attention_layers) - 2, 0);
  std::vector<float> weights;
  withRunner([&](Runner &runner) { weights = runner.attend(pair.source, input, layer); });
  return mapAttention(tokenizer, pair, weights, options.late);
}

std::vector<Score> Scorer::score(std::span<const Sequence> sources,
                                 std::span<const Sequence> targets) {
  std::vector<Score> scores;
  while (!sources.empty()) {
    std::size_t count = 0;
    for (std::size_t tokens = 0; count < sources.size(); ++count) {
      tokens += sources[count].size() + targets[count].size() + 1;
      if (tokens > tokensInBatch && count > 0)
        break;
    }
    const std::vector<float> all = logits(sources.first(count), targets.first(count));
    std::span<const float> rest = all;
    for (const Sequence &target : targets.first(count)) {
      scores.push_back(rate(target, rest));
      rest = rest.subspan((target.size() + 1) * program.vocabulary[HEDDLE_TARGET]);
    }
    sources = sources.subspan(count);
    targets = targets.subspan(count);
  }
  return scores;
}

Score Scorer::rate(const Sequence &target, std::span<const float> logits) const {
  const std::size_t width = program.vocabulary[HEDDLE_TARGET];
  Score score;
  for (std::size_t i = 0; i <= target.size(); ++i) {
    const Token next = i < target.size() ? target[i] : static_cast<Token>(program.end_token);
    score.tokens.push_back(logProbability(logits.subspan(i * width, width), next));
    score.logProbability += score.tokens.back();
  }
  if (!std::isfinite(score.logProbability))
    return {.logProbability = 0, .tokens = {}, .notices = {Notice::nonFinite()}};
  return score;
}

std::vector<Score> Scorer::scoreTexts(std::span<const std::string_view> sourceTexts,
                                      std::span<const std::string_view> targetTexts) {
  std::vector<Score> scores(sourceTexts.size());
  std::vector<Sequence> sources, targets;
  std::vector<Score *> owners;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (auto pair = tokenize(sourceTexts[i], targetTexts[i], scores[i].notices)) {
      sources.push_back(std::move(pair->first));
      targets.push_back(std::move(pair->second));
      owners.push_back(&scores[i]);
    }
  }
  auto owner = owners.begin();
  for (Score &found : score(sources, targets))
    **owner++ = std::move(found);
  return scores;
}

std::optional<std::pair<Sequence, Sequence>> Scorer::tokenize(std::string_view sourceText,
                                                              std::string_view targetText,
                                                              std::vector<Notice> &notices) const {
  if (std::max(sourceText.size(), targetText.size()) > maxLineBytes) {
    notices.push_back(Notice::lineTooLong());
    return std::nullopt;
  }
  for (const std::string_view text : {sourceText, targetText}) {
    if (auto fault = findEncodingFault(text)) {
      notices.push_back({Notice::Kind::InvalidEncoding, std::move(*fault)});
      return std::nullopt;
    }
  }
  Sequence source, target;
  try {
    source = tokenizer.encode(sourceText);
    if (source.empty()) // A prompt, of a model that puts nothing before one.
      source = {static_cast<Token>(program.start_token)};
    target = encodeGivenTarget(program, tokenizer, targetText);
    checkScorable(source, target);
    return std::pair(std::move(source), std::move(target));
  } catch (const Error &error) {
    notices.push_back(Notice::unfitSequence(
        error, std::max(source.size(), decoderInput(source, target).size()), program));
    return std::nullopt;
  }
}

} // namespace heddle::runtime
