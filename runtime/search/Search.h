#pragma once

#include "runtime/support/Sequence.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace heddle::runtime {

constexpr int usualBeamSize = 4, maxBeamSize = 64;
constexpr float maxLengthPenalty = 10;
/// Bounds on a temperature and on a repetition penalty.
constexpr float minFactor = 0.01F, maxFactor = 100;

/// Drawing each token at random, in place of taking the likeliest.
struct Sampling {
  /// Divides the logits.
  float temperature = 1;
  /// Unless 0, only so many of the likeliest tokens take part.
  int topK = 0;
  /// Of those, only the fewest that together have this share of their probability.
  float topP = 1;

  bool operator==(const Sampling &) const = default;
};

struct SearchOptions {
  /// A caller who has no wish of its own takes `defaultBeamSize`.
  int beamSize = usualBeamSize;
  /// A finished hypothesis of t tokens scores its log-probability over t to this power. By default
  /// it is the model's own.
  std::optional<float> lengthPenalty = {};
  /// Most tokens to generate, the end token included. With 0 it grows with the source.
  int maxLength = 0;
  /// How many finished hypotheses to keep, from 1 to `beamSize`.
  int nBest = 1;
  /// Puts (5 + t) / 6 in the place of t, as Wu et al. (2016) and the Transformer's paper do.
  bool paperLengthPenalty = false;
  /// If not, greedy search and sampling give scores of 0, and are faster.
  bool scored = true;
  /// Needs a beam of one.
  std::optional<Sampling> sampling = {};
  /// A beam that is more than so many nats behind the best is dropped, and infinity keeps all.
  /// `Rules::beamMargin` has the default.
  std::optional<float> beamMargin = {};

  // These replace the model's own settings.
  /// The end token cannot come before so many others.
  std::optional<int> minLength = {};
  /// Unless 0, no run of so many tokens comes twice.
  std::optional<int> noRepeatNgram = {};
  /// Above 1, it makes the tokens that a sequence already has less likely.
  std::optional<float> repetitionPenalty = {};
  /// What is generated first, and on reaching the length limit; or noToken.
  std::optional<Token> firstToken = {}, lastToken = {};
  /// Sequences that are never completed.
  std::vector<Sequence> banned = {};
  bool keepsModelBans = true;

  bool operator==(const SearchOptions &) const = default;
};

/// The model's own beam size or else the usual one, raised to `options.nBest`. Sampling has 1.
int defaultBeamSize(const SearchOptions &options, const heddle_program &program);
/// The margin of a search for one translation, or infinity if the model does not translate.
float defaultBeamMargin(const heddle_program &program);
/// Throws Error if an option is out of range.
void checkOptions(const SearchOptions &options, const heddle_program &program);
/// Throws Error unless `prefix` can be that of Constraints.
void checkPrefix(std::span<const Token> prefix, const heddle_program &program);

/// Asks which of several continuations of a target the model finds likeliest.
struct Question {
  static constexpr int noAnswer = -1;

  /// The target's tokens so far, after the start token.
  Sequence context;
  /// None of them is empty.
  std::vector<Sequence> options;
  /// Unless it is empty, what is taken off each option's log-probability. None is negative.
  std::vector<float> penalties = {};
};

/// Makes the questions about the tokens of a finished hypothesis. It is called on a lane's thread.
using Questioner = std::function<std::vector<Question>(std::span<const Token>)>;

/// How many tokens at each end of a prompt are those of its frame, rather than of its text.
struct FrameLength {
  int before = 0, after = 0;
};

/// What one sentence's search must keep to, besides the options of its batch.
struct Constraints {
  /// Unless 0, the length limit. That of SearchOptions, or else the model's own, may lower it.
  int maxLength = 0;
  /// The default limit follows the text alone. The tokens before the text are computed once for all
  /// prompts that have the same.
  FrameLength frame = {};
  /// A token that the translation may not have.
  Token banned = noToken;
  /// Whether the outcome has as many runners-up as the beam allows, whatever `nBest` is.
  bool keepsAllFinished = false;
  /// The token that its language pair forces first. With noToken it is the default pair's.
  /// `SearchOptions::firstToken` replaces either.
  Token firstToken = noToken;
  /// What it begins with, after any first token.
  Sequence prefix = {};
  /// With the source, this decides what sampling draws.
  std::uint64_t seed = 0;
  /// If set, and the model has a source, each hypothesis comes with the answers to its questions.
  /// Questions with the same options are answered once for a sentence, in the context of the first.
  Questioner questioner = {};
  /// If set, there is no search. This is the translation, and the outcome has only its `attention`.
  /// The model must be one that aligns words.
  std::optional<Sequence> aligned = {};
  /// Whether it is seated before the others, in steps that are kept short for it.
  bool isUrgent = false;
  /// If not null, setting it ends the search before its next step, with an empty outcome.
  const std::atomic<bool> *cancelled = nullptr;
};

enum class Ending : std::uint8_t {
  EndToken,
  LengthLimit,
  /// The model gave a score that is not a finite number, and there are no tokens.
  NonFinite,
};

struct Hypothesis {
  /// Without the start token or the prompt, and without the end token.
  Sequence tokens;
  double score = 0;
  Ending ending = Ending::EndToken;
  /// For each question of `Constraints::questioner`, the index of an option or `noAnswer`.
  std::vector<int> answers = {};
};

/// The best hypothesis of a search, with the others that `nBest` asks for.
struct Outcome : Hypothesis {
  /// Best first. There are fewer if fewer finished.
  std::vector<Hypothesis> runnersUp;
  /// See `Runner::align`.
  std::vector<float> attention = {};
};

} // namespace heddle::runtime
