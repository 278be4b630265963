#pragma once

#include "runtime/exec/Runner.h"
#include "runtime/search/Search.h"
#include "runtime/session/Dispatcher.h"
#include "runtime/session/Intake.h"
#include "runtime/session/ResourceCache.h"
#include "runtime/support/Error.h"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

constexpr int maxBatchSize = 1 << 20;

struct SessionOptions {
  /// Most cores to use. With 0, all that are available.
  int threads = 0;
  /// Most sentences in flight, up to maxBatchSize. With 0 it suits the device.
  int batchSize = 0;
  /// If not null, it is told where the time goes, and must outlive the session.
  Profile *profile = nullptr;
};

struct TranslateOptions {
  SearchOptions search;
  /// Each line goes to the tokenizer as it is: no splitting, protection or retry. A model without
  /// a tokenizer, whose text is token ids, is always run so, and so is one whose lines must each
  /// bring their own task prefix, one that is no translator, and any with a `prefix`.
  bool raw = false;
  /// Otherwise a line is taken for one sentence, and keeps the other rules for text.
  bool splitsSentences = true;
  /// The tokens that each line's translation begins with.
  Sequence prefix = {};
  /// With a line's text and its number, this decides what sampling draws for it.
  std::uint64_t seed = 0;
  /// Whether a model that is no translator may write line breaks, which else become spaces.
  bool keepsLineBreaks = false;
  /// Gives each line its attention maps. The model must have been compiled with them.
  std::optional<AttentionOptions> attention = {};
  /// Cancels the call.
  std::stop_token stop = {};
  /// One of the model's language pairs, such as "en-fr". If empty, it is the model's first.
  std::string pair = {};
  /// With a memory, a line that is repeated is also translated only once.
  Resources resources = {};
  /// Whether the lines are a document's segments, which have been looked up in the memory already.
  bool isDocument = false;
  /// Whether a line may be a label with an accelerator.
  bool hasLabels = true;
};

/// An argument that the caller should not have given. The call did nothing.
class InvalidArgument : public Error {
public:
  using Error::Error;
};

/// Runs a check of the caller's arguments.
template <class Check>
auto blameCaller(const Check &check) {
  try {
    return check();
  } catch (const Error &error) {
    throw InvalidArgument("{}", error.what());
  }
}

/// A model at work: all that a translator or a library does with one.
///
/// A session owns its threads and memory, and shares only the constant program with others. Any
/// number of threads may call it at once, and their sentences share batches as Dispatcher
/// describes. The model runs on the session's threads, and handlers on the caller's. A session
/// never prints or exits: a problem with one line is a Notice, and any other throws
/// InvalidArgument, Cancelled, Error, std::bad_alloc or std::system_error. Handlers may throw too.
/// After any of these the session is still usable.
///
/// Results depend on neither the threads, the batch size, nor the other callers. Memory is set
/// aside for one set of SearchOptions, so a call that changes them starts more slowly.
class Session {
public:
  /// Given the output of `texts[index]` in order, as soon as each part is final: at most a
  /// sentence later than it was decoded. The parts are whole characters, and add up to `text`.
  using TextHandler = std::function<void(std::size_t index, std::string_view part)>;
  /// Given the lines that have become ready, in order.
  using LineHandler = std::function<void(std::span<const LineResult> lines)>;

  /// Chooses the program's variant and opens its device. `program` must outlive the session.
  explicit Session(const heddle_program &program, const SessionOptions &options = {});
  ~Session();
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;

  /// Translates texts of any number of lines, as one batch. They are UTF-8, or UTF-16 with a
  /// byte-order mark.
  std::vector<TextResult> translate(std::span<const std::string_view> texts,
                                    const TranslateOptions &options = {},
                                    const TextHandler &onText = {});
  /// Translates lines as they arrive, in bounded memory.
  void translate(LineSource &source, const TranslateOptions &options, const LineHandler &onLines);
  /// For each source, its `options.nBest` best hypotheses or fewer, best first. A source is all
  /// that the encoder reads, or the whole prompt, as `tokenize` gives it.
  std::vector<std::vector<Hypothesis>> translateTokens(std::span<const Sequence> sources,
                                                       const SearchOptions &options = {},
                                                       const Constraints &constraints = {},
                                                       const std::stop_token &stop = {},
                                                       std::string_view pair = {});

  /// Rates `targets[i]` as the translation of `sources[i]`. Each is one sequence, tokenized as it
  /// is. A pair that the model cannot take has an error among its notices.
  std::vector<Score> score(std::span<const std::string_view> sources,
                           std::span<const std::string_view> targets,
                           const std::stop_token &stop = {}, std::string_view pair = {});
  /// The same for tokens. A target has neither start nor end token, like a Hypothesis.
  std::vector<Score> scoreTokens(std::span<const Sequence> sources,
                                 std::span<const Sequence> targets,
                                 const std::stop_token &stop = {}, std::string_view pair = {});
  /// The logits that follow the start token and each token of `target`, as
  /// [target.size() + 1][target vocabulary].
  std::vector<float> logits(const Sequence &source, const Sequence &target);

  /// A source has the model's prefix and the end token, and a target has neither.
  [[nodiscard]] Sequence tokenize(std::string_view text, heddle_domain side = HEDDLE_SOURCE,
                                  std::string_view pair = {}) const;
  /// The tokens of some part of a target, with nothing around them.
  [[nodiscard]] Sequence tokenizePart(std::string_view text) const;
  [[nodiscard]] std::string detokenize(std::span<const Token> target) const;

  /// Reads a glossary and memories for a pair, unless it has read them as they are now.
  [[nodiscard]] Resources load(const ResourceFiles &files, std::string_view pair = {});

  /// Makes all calls in progress throw Cancelled, within a step of the model, as a stop token does
  /// for one. Later calls are not affected.
  void cancel() noexcept;

  /// Sets aside now the memory and threads that the first call with `options` would.
  void prepare(const SearchOptions &options);
  [[nodiscard]] const Model &model() const;
  [[nodiscard]] int threads() const;
  [[nodiscard]] Totals totals() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace heddle::runtime
