#pragma once

#include "runtime/session/FrameTokens.h"
#include "runtime/session/Method.h"
#include "runtime/session/MissingCapitals.h"
#include "runtime/support/Language.h"
#include "runtime/text/Coverage.h"
#include "runtime/text/Figures.h"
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
  /// With a `maxLength` of 0, the limit on a translation follows its source. `missingLetters` are
  /// those of the target's alphabet that the model cannot write.
  SentenceMethod(const heddle_program &program, Tokenizer tokenizer, const Coverage &coverage,
                 LanguagePair pair, int maxLength, std::string_view missingLetters = {});

  [[nodiscard]] Plan plan(const Segment &segment) const override;

private:
  /// One try at a sentence, or at a fragment of one.
  struct Attempt {
    [[nodiscard]] bool hasOtherStandIns() const;

    std::shared_ptr<const ProtectedText> line;
    /// A part of the line's text.
    Text text;
    bool isFragment = false;
    /// Then it is not halved for that again: it may be in the target language already.
    bool wasEchoed = false;
    int standInStyle = 0;
    bool bansUnknown = false;
    /// Unless 0, the length limit, which has been raised as the model needs many tokens for a word.
    std::int64_t raisedLimit = 0;
    /// If not empty, the model is given this in place of `text`.
    std::u32string rewritten = {};
    /// The result of an earlier try that changed a figure, in case no later one does better.
    std::shared_ptr<const Passage> fallback = {};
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
    const Hypothesis *hypothesis;
    /// With its atoms.
    std::u32string text;
    /// The figures of the source that it has lost or changed.
    std::vector<Substitution> changed;
    /// Whether the length limit has taken some of it.
    bool isCut;
    /// Whether the model wrote more than this.
    bool hadCommentary;
  };

  /// Whether the model is one that a prompt asks to translate, and so one that might chat.
  [[nodiscard]] bool isPrompted() const { return !frame.empty(); }
  [[nodiscard]] bool echoes(const Attempt &attempt, const Candidate &candidate) const;
  [[nodiscard]] Passages divide(const Attempt &whole, const std::vector<Text> &parts) const;
  [[nodiscard]] Passages begin(const Attempt &attempt) const;
  [[nodiscard]] Passages conclude(const Attempt &attempt, const Figures &figures,
                                  const Sequence &source, const Outcome &outcome) const;
  [[nodiscard]] Passage accept(const Attempt &attempt, const Sequence &source,
                               std::span<const Candidate> candidates) const;
  [[nodiscard]] Passages protect(Attempt attempt, const Passage &translation,
                                 std::span<const Substitution> changed) const;
  [[nodiscard]] std::variant<Candidate, Flaw> read(const Attempt &attempt, const Figures &figures,
                                                   const Hypothesis &hypothesis) const;
  [[nodiscard]] Passages remedy(Attempt attempt, Flaw flaw, const Hypothesis &flawed) const;
  [[nodiscard]] Passages halveOrCopy(Attempt attempt, std::string_view reason) const;

  const heddle_program &program;
  Tokenizer tokenizer;
  FrameTokens frame;
  MissingCapitals missingCapitals;
  const Coverage &coverage;
  LanguagePair pair;
  int maxLength;
  /// The tokens of the frame, which every source has.
  std::int64_t overhead;
};

} // namespace heddle::runtime
