#pragma once

#include "runtime/session/FrameTokens.h"
#include "runtime/session/Method.h"
#include "runtime/session/MissingCapitals.h"
#include "runtime/support/Language.h"
#include "runtime/text/Coverage.h"
#include "runtime/text/DecodedSegment.h"
#include "runtime/text/Figures.h"
#include "runtime/text/MarkedLine.h"
#include "runtime/text/ProtectedText.h"

#include <memory>
#include <variant>

namespace heddle::runtime {

/// Gives the model one clean sentence at a time, copies the rest, and checks what comes back, so
/// that nothing is lost or invented without a notice. docs/reference/text.md has the rules.
///
/// Each remedy either uses up an option or makes the text shorter, so every line comes to an end.
class SentenceMethod final : public Method {
public:
  /// With a `search.maxLength` of 0, the limit on a translation follows its source.
  /// `missingLetters` are those of the target's alphabet that the model cannot write.
  SentenceMethod(const heddle_program &program, Tokenizer tokenizer, const Coverage &coverage,
                 LanguagePair pair, const SearchOptions &search,
                 std::string_view missingLetters = {}, Resources resources = {},
                 bool splitsSentences = true);

  [[nodiscard]] Plan plan(const Segment &segment) const override;

private:
  struct Fallback;
  /// One try at a sentence, or at a fragment of one.
  struct Attempt {
    [[nodiscard]] bool hasOtherStandIns() const;
    /// `text` with the `rewrites`, which is what the model is given.
    [[nodiscard]] std::u32string given() const;

    std::shared_ptr<const MarkedLine> marked;
    std::shared_ptr<const ProtectedText> line;
    /// A part of the line's text.
    Text text;
    /// As in a Segment.
    std::optional<std::int64_t> count = {};
    bool isFragment = false;
    /// Then it is not halved for that again: it may be in the target language already.
    bool wasEchoed = false;
    int standInStyle = 0;
    bool bansUnknown = false;
    /// Unless 0, the length limit, which has been raised as the model needs many tokens for a word.
    std::int64_t raisedLimit = 0;
    /// Figures and terms, as the target should have them, in order.
    std::vector<Substitution> rewrites = {};
    /// What the translation must begin with, and how often that has been chosen.
    Sequence forced = {};
    std::size_t timesForced = 0;
    /// The best earlier try that missed a figure or a term, in case no later one does better.
    std::shared_ptr<const Fallback> fallback = {};
  };
  /// What a sentence's translation must have.
  struct Demands {
    [[nodiscard]] bool empty() const { return figures.empty() && terms.empty(); }

    Figures figures;
    std::vector<FoundTerm> terms;
  };
  /// A figure that a translation has lost or changed, or a term that it lacks.
  struct Miss {
    Substitution wanted;
    bool isTerm;
  };
  enum class Flaw : std::uint8_t {
    UnknownToken,
    OutOfTokens,
    Runaway,
    Omission,
    Echo,
    Chat,
    LostSpan
  };
  /// A hypothesis without a Flaw.
  struct Candidate {
    Hypothesis hypothesis = {};
    /// With its atoms.
    std::u32string text;
    std::vector<Miss> misses = {};
    /// Whether the length limit has taken some of it.
    bool isCut = false;
    /// Whether the model wrote more than this.
    bool hadCommentary = false;
  };
  /// Candidates on their way to being the alternatives of a final passage. The first is the best.
  struct Draft {
    Sequence source;
    std::vector<Candidate> candidates;
    Passage passage = {};
  };
  struct Fallback {
    Attempt attempt;
    Draft draft;
  };

  /// Whether the model is one that a prompt asks to translate, and so one that might chat.
  [[nodiscard]] bool isPrompted() const { return !frame.empty(); }
  [[nodiscard]] bool canAlign() const { return taskOf(program).alignment.writing_weight > 0; }
  [[nodiscard]] bool echoes(const Attempt &attempt, const Candidate &candidate) const;
  [[nodiscard]] Passages divide(const Attempt &whole, const std::vector<Text> &parts) const;
  [[nodiscard]] Passages begin(const Attempt &attempt) const;
  [[nodiscard]] Passages conclude(const Attempt &attempt, const Demands &demands,
                                  const Sequence &source, const Outcome &outcome) const;
  [[nodiscard]] Draft accept(const Attempt &attempt, const Sequence &source,
                             std::vector<Candidate> candidates) const;
  [[nodiscard]] std::variant<Candidate, Flaw> read(const Attempt &attempt, const Demands &demands,
                                                   const Hypothesis &hypothesis) const;
  [[nodiscard]] Passages remedy(Attempt attempt, Flaw flaw, const Hypothesis &flawed) const;
  [[nodiscard]] Passages halveOrCopy(Attempt attempt, std::string_view reason) const;

  // SentenceMarkup.cpp
  [[nodiscard]] Plan planSentences(const DecodedSegment &segment) const;
  /// Waits for the attention between `tokens`, and then goes on as `use` says.
  [[nodiscard]] Passages withAttention(const TokenPair &tokens,
                                       std::function<Passages(const AttentionMap &)> use) const;
  /// Puts the sentence's marks into each candidate, which makes the passage final.
  [[nodiscard]] Passages finish(const Attempt &attempt, Draft draft) const;

  // SentenceDemands.cpp
  [[nodiscard]] std::vector<Miss> findMisses(const Attempt &attempt, const Demands &demands,
                                             std::u32string &translation) const;
  [[nodiscard]] std::optional<Substitution> readable(const Attempt &attempt,
                                                     Substitution wanted) const;
  /// Tries again after a `draft` whose best candidate has misses.
  [[nodiscard]] Passages insist(Attempt attempt, const Draft &draft) const;
  /// Searches on from the words of `best` that come before its own for `term`, and from that term.
  [[nodiscard]] Passages force(Attempt attempt, const Candidate &best, const Substitution &term,
                               const AttentionMap &attention) const;
  static void keepAsFallback(Attempt &attempt, Draft draft);
  [[nodiscard]] Passages protect(Attempt attempt, std::span<const Miss> misses) const;
  /// The memory's translation of the sentence, if it has one.
  [[nodiscard]] std::optional<Passages> recall(const Attempt &attempt,
                                               const Sequence &source) const;

  const heddle_program &program;
  Tokenizer tokenizer;
  FrameTokens frame;
  MissingCapitals missingCapitals;
  const Coverage &coverage;
  LanguagePair pair;
  int maxLength;
  /// How many alternatives a passage needs at most.
  std::size_t wanted;
  Resources resources;
  bool splitsSentences;
  /// The tokens of the frame, which every source has.
  std::int64_t overhead;
};

} // namespace heddle::runtime
