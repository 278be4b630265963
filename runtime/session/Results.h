#pragma once

#include "runtime/Program.h"
#include "runtime/session/Alignment.h"
#include "runtime/support/Error.h"
#include "runtime/text/LineSplitter.h"

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::runtime {

/// A longer line is dropped as it is read, and reported.
constexpr std::size_t maxLineBytes = LineSplitter::maxBytes;

/// Something that happened to a line, of which its reader should know.
struct Notice {
  enum class Kind : std::uint8_t {
    // Warnings: the line has a translation.
    SplitSentence,
    TranslatedAround,
    Untranslated,
    UnknownToken,
    CutOff,
    ShortTranslation,
    EmptyTranslation,
    ChangedFigure,
    NumberedPlaceholders,
    Commentary,
    EmptyMarkup,
    MissingTerm,
    Document,
    // Errors: the line, or the sentence at fault, is left empty.
    TooLong,
    InvalidEncoding,
    InvalidInput,
    NonFinite,
  };

  /// Those that arise in more than one place.
  static Notice lineTooLong();
  static Notice cutOff(std::int64_t tokens, std::int64_t mostPossible);
  static Notice nonFinite();
  /// For an `error` in making or checking a sequence of so many tokens.
  static Notice unfitSequence(const Error &error, std::size_t tokens,
                              const heddle_program &program);

  Kind kind;
  /// A sentence for people, without the line's number.
  std::string message;

  [[nodiscard]] bool isError() const { return kind >= Kind::TooLong; }
  /// The kind as programs read it, such as "cut-off". The string is constant.
  [[nodiscard]] const char *code() const;
};

struct Alternative {
  std::string text;
  /// The sum over the line's sentences of each one's log-probability over its length to the power
  /// of the length penalty. Text that was copied adds nothing.
  double score = 0;
};

struct LineResult {
  /// From 1, in its text.
  std::int64_t number = 0;
  /// Best first: at least one, and at most `nBest`. None has a line ending, unless the
  /// options ask to keep those.
  std::vector<Alternative> alternatives;
  /// The source's line ending: LF, CRLF or nothing.
  std::string ending;
  /// At most one of each kind, but for one about each missing term.
  std::vector<Notice> notices;
  /// Only if the options ask for attention: the searches that the best translation is made of, and
  /// a map of each.
  std::vector<TokenPair> searches = {};
  std::vector<AttentionMap> attention = {};

  [[nodiscard]] const std::string &text() const { return alternatives.front().text; }
  [[nodiscard]] bool failed() const;
};

struct TextResult {
  /// Each line's best translation, followed by the line ending that its source had.
  std::string text;
  std::vector<LineResult> lines;
};

/// How likely the model finds a given translation.
struct Score {
  /// The sum of `tokens`.
  double logProbability = 0;
  /// The log-probability of each token, and last of the end token. Empty after an error.
  std::vector<float> tokens;
  std::vector<Notice> notices;
};

/// The work that a session has done.
struct Totals {
  /// Searches, so a sentence that was tried again counts again.
  std::int64_t sentences = 0;
  /// All that the encoder read, or all tokens of the prompts: those of the frame count.
  std::int64_t sourceTokens = 0;
  /// Without the end token.
  std::int64_t outputTokens = 0;
};

} // namespace heddle::runtime
