#pragma once

#include "runtime/search/Scheduler.h"
#include "runtime/text/LineSplitter.h"
#include "runtime/text/Tokenizer.h"
#include "runtime/translator/Files.h"
#include "runtime/translator/Mailbox.h"

#include <deque>
#include <functional>
#include <string>

namespace heddle::runtime {

struct Totals {
  std::int64_t sentences = 0;
  /// All that the encoder read: the prefix and the end token count.
  std::int64_t sourceTokens = 0;
  /// Without the end token.
  std::int64_t outputTokens = 0;
  std::int64_t failedLines = 0;
};

/// Turns each line of a stream into one line of another, in order, as soon as it can. A line that
/// cannot be translated is reported and left empty.
class LineTranslator {
public:
  /// Given messages such as "line 3: warning: ...", in order of line.
  using Reporter = std::function<void(std::string_view message)>;

  LineTranslator(const Model &model, const SearchOptions &search, const BatchOptions &batch,
                 Reporter report);

  /// Throws Error if the whole run fails.
  Totals translate(Input &input, Output &output);

private:
  /// A line that has been read and not yet written.
  struct Pending {
    std::string translation;
    std::vector<std::string> messages;
    bool done = false;
  };

  void begin(std::vector<Line> lines);
  Sequence tokenize(Line &line, Pending &entry) const;
  void complete(Pending &entry, const Hypothesis &hypothesis);
  void fail(Pending &entry, std::string_view reason);
  void writeFinished(Output &output);

  const heddle_program &program;
  Reporter report;
  std::unique_ptr<Tokenizer> tokenizer;
  /// Reading pauses while this many lines are pending.
  std::size_t window;
  std::deque<Pending> pending;
  /// The number of the first pending line. A request's id is its line's number.
  std::int64_t firstPending = 1;
  Totals totals;
  Mailbox mailbox;
  Scheduler scheduler;
};

} // namespace heddle::runtime
