#pragma once

#include "runtime/exec/Runner.h"
#include "runtime/session/Results.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <functional>
#include <optional>

namespace heddle::runtime {

/// The tokens with which `text` is scored. A translation that a prompt asks for has those that
/// training gives it, and any other continuation is taken as it is. Throws Error.
Sequence encodeGivenTarget(const heddle_program &program, const Tokenizer &tokenizer,
                           std::string_view text);

/// Runs the forward pass over given translations, a few at a time, since each token's logits are as
/// large as the vocabulary. A target has neither start nor end token. For a model without a
/// source, a source is the prompt that its target continues.
class Scorer {
public:
  /// Waits for the device, and gives its argument a runner to use on it. It may throw instead.
  using RunnerLoan = std::function<void(const std::function<void(Runner &)> &)>;

  Scorer(const heddle_program &program, Tokenizer tokenizer, RunnerLoan withRunner)
      : program(program), tokenizer(std::move(tokenizer)), withRunner(std::move(withRunner)) {}

  /// Throws Error unless the pair can be given to `logits`.
  void check(const Sequence &source, const Sequence &target) const;
  /// The same for `score`, which also needs a logit for each token of the target.
  void checkScorable(const Sequence &source, const Sequence &target) const;
  /// [each target's tokens + 1][target vocabulary], in one batch.
  std::vector<float> logits(std::span<const Sequence> sources, std::span<const Sequence> targets);
  std::vector<Score> score(std::span<const Sequence> sources, std::span<const Sequence> targets);
  /// Takes any texts, and reports what is wrong with a pair in its notices.
  std::vector<Score> scoreTexts(std::span<const std::string_view> sources,
                                std::span<const std::string_view> targets);
  /// Where the model looks as it writes a translation that a search has found.
  AttentionMap attention(const TokenPair &pair, const AttentionOptions &options);

private:
  [[nodiscard]] Sequence decoderInput(const Sequence &source, const Sequence &target) const;
  [[nodiscard]] Score rate(const Sequence &target, std::span<const float> logits) const;
  std::optional<std::pair<Sequence, Sequence>>
  tokenize(std::string_view source, std::string_view target, std::vector<Notice> &notices) const;

  const heddle_program &program;
  Tokenizer tokenizer;
  RunnerLoan withRunner;
};

} // namespace heddle::runtime
