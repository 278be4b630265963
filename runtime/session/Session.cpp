#include "runtime/session/Session.h"

#include "runtime/exec/Cores.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/session/Intake.h"
#include "runtime/session/RawMethod.h"
#include "runtime/session/Scorer.h"
#include "runtime/session/Searcher.h"
#include "runtime/session/SentenceMethod.h"
#include "runtime/support/About.h"

#include <atomic>

namespace heddle::runtime {
namespace {

/// Runs a check of the caller's arguments.
template <class Check>
auto blameCaller(const Check &check) {
  try {
    return check();
  } catch (const Error &error) {
    throw InvalidArgument("{}", error.what());
  }
}

void checkCounts(std::size_t sources, std::size_t targets) {
  if (sources != targets)
    throw InvalidArgument("there are {} sources but {} translations", sources, targets);
}

void checkSize(std::string_view text) {
  if (text.size() > maxLineBytes)
    throw InvalidArgument("{}", Notice::lineTooLong().message);
}

void checkAttention(const heddle_program &program, const AttentionOptions &options) {
  if (!hasSource(program))
    throw InvalidArgument("the model has no source, and so no attention maps");
  if (program.attention_layers == 0)
    throw InvalidArgument("the model was compiled without attention maps; build it again with "
                          "--attention-maps");
  if (options.layer >= program.attention_layers)
    throw InvalidArgument("there is no layer {}: those that attend to the source are 0 to {}",
                          options.layer, program.attention_layers - 1);
}

int chooseThreads(const SessionOptions &options) {
  if (options.threads < 0)
    throw InvalidArgument("the thread count is {}, and cannot be negative", options.threads);
  if (options.batchSize < 0 || options.batchSize > maxBatchSize)
    throw InvalidArgument("the batch size is {}, and must be from 0 to {}", options.batchSize,
                          maxBatchSize);
  return threadsFor(options.threads);
}

/// Whether a line is plain text. A second sentence would lack the task prefix of the first.
bool readsPlainText(const heddle_program &program) {
  return program.tokenizer.size > 0 && generationOf(program).whole_lines == 0 &&
         describe(program, "task prefix").empty() && describe(program, "text") != "raw";
}

/// The lines of some texts, one text after another.
class TextLines final : public LineSource {
public:
  explicit TextLines(std::span<const std::string_view> texts) : texts(texts) {}

  [[nodiscard]] int descriptor() const override { return -1; }

  std::optional<std::vector<Line>> read() override {
    if (next == texts.size())
      return std::nullopt;
    LineSplitter splitter;
    std::vector<Line> lines = splitter.feed(texts[next]);
    std::ranges::move(splitter.finish(), std::back_inserter(lines));
    owners.insert(owners.end(), lines.size(), next++);
    return lines;
  }

  /// For each line that has been read and is not finished, the index of its text.
  std::deque<std::size_t> owners;

private:
  std::span<const std::string_view> texts;
  std::size_t next = 0;
};

} // namespace

struct Session::State {
  State(const heddle_program &program, const SessionOptions &options)
      : program(program), threads(chooseThreads(options)), variant(chooseVariant(program)),
        device(openDevice(program, variant, threads)),
        model{
            .program = program, .variant = variant, .device = *device, .profile = options.profile},
        tokenizer(Tokenizer::create(program)), searcher(model, options.batchSize) {
    if (readsPlainText(program))
      coverage.emplace(*tokenizer);
  }

  void checkCancelled() const {
    if (cancelled)
      throw Cancelled();
  }

  /// Runs `work`, and leaves no search of it behind if it throws.
  template <class Work>
  void search(const SearchOptions &options, const Work &work) {
    cancelled = false;
    blameCaller([&] { checkOptions(options, program); });
    searcher.configure(options);
    try {
      work();
    } catch (...) {
      searcher.abandon();
      throw;
    }
  }

  [[nodiscard]] std::unique_ptr<Method> methodFor(const TranslateOptions &options) const {
    if (options.raw || !options.prefix.empty() || !coverage)
      return std::make_unique<RawMethod>(
          program, *tokenizer, options.keepsLineBreaks && generationOf(program).whole_lines != 0);
    return std::make_unique<SentenceMethod>(program, *tokenizer, *coverage,
                                            LanguagePair::named(describe(program, "pair")),
                                            options.search.maxLength);
  }

  /// `afterLines` is called whenever the handlers have been given all that is ready.
  void translate(LineSource &source, const TranslateOptions &options,
                 const LineQueue::TextHandler &onText, const LineQueue::LineHandler &onLine,
                 const std::function<void()> &afterLines);

  /// Most sessions never need memory for the forward pass.
  Scorer &forwardPass() {
    return scorer ? *scorer : scorer.emplace(model, *tokenizer, [this] { checkCancelled(); });
  }

  Scorer &beginScoring() {
    cancelled = false;
    return forwardPass();
  }

  const heddle_program &program;
  int threads;
  const heddle_variant &variant;
  std::unique_ptr<Device> device;
  Model model;
  std::unique_ptr<Tokenizer> tokenizer;
  /// Only if the model reads plain text.
  std::optional<Coverage> coverage;
  std::optional<Scorer> scorer;
  Searcher searcher;
  std::atomic<bool> cancelled = false;
};

void Session::State::translate(LineSource &source, const TranslateOptions &options,
                               const LineQueue::TextHandler &onText,
                               const LineQueue::LineHandler &onLine,
                               const std::function<void()> &afterLines) {
  if (options.attention)
    checkAttention(program, *options.attention);
  const auto finishLine = [&](LineResult line) {
    for (const TokenPair &pair : line.searches)
      line.attention.push_back(
          forwardPass().attention(pair, options.attention.value_or(AttentionOptions())));
    onLine(std::move(line));
  };
  blameCaller([&] { checkPrefix(options.prefix, program); });
  search(options.search, [&] {
    const std::unique_ptr<Method> method = methodFor(options);
    LineQueue queue(*method, options, searcher.batchSize());
    Intake intake(source);
    Stopwatch stopwatch(model.profile);
    // This thread may use a GPU only while the lanes do not, so maps and searches take turns.
    const auto mustWait = [&] { return options.attention && queue.waits(); };
    while (!intake.exhausted() || !queue.empty()) {
      const bool hasRoom = !queue.full() && !mustWait();
      const bool hasInput =
          !(hasRoom && intake.ready()) && searcher.wait(hasRoom ? intake.descriptor() : -1);
      stopwatch.restart();
      if (hasInput)
        intake.read();
      // All that is at hand goes in together, so that it is shared out evenly among the lanes.
      while (hasRoom && !cancelled && !queue.full() && intake.ready())
        intake.moveOneTo(queue);
      searcher.submit(queue.takeRequests());
      for (const auto &[id, outcome] : searcher.collect())
        queue.complete(id, outcome);
      // All later output waits for a second try, and at the back it would let the lanes run dry.
      searcher.submit(queue.takeRequests(), Scheduler::Turn::First);
      if (!mustWait())
        queue.flush(onText, finishLine);
      afterLines();
      stopwatch.lap("text");
      checkCancelled();
    }
  });
}

Session::Session(const heddle_program &program, const SessionOptions &options)
    : state(std::make_unique<State>(program, options)) {}

Session::~Session() = default;

std::vector<TextResult> Session::translate(std::span<const std::string_view> texts,
                                           const TranslateOptions &options,
                                           const TextHandler &onText) {
  std::vector<TextResult> results(texts.size());
  TextLines source(texts);
  const auto onPart = [&](std::string_view part) {
    state->checkCancelled();
    results[source.owners.front()].text += part;
    if (onText && !part.empty())
      onText(source.owners.front(), part);
  };
  const auto onLine = [&](LineResult line) {
    onPart(line.ending);
    results[source.owners.front()].lines.push_back(std::move(line));
    source.owners.pop_front();
  };
  state->translate(source, options, onPart, onLine, [] {});
  return results;
}

void Session::translate(LineSource &source, const TranslateOptions &options,
                        const LineHandler &onLines) {
  std::vector<LineResult> lines;
  const auto onLine = [&](LineResult line) { lines.push_back(std::move(line)); };
  const auto afterLines = [&] {
    if (!lines.empty())
      onLines(std::exchange(lines, {}));
  };
  state->translate(source, options, [](std::string_view) {}, onLine, afterLines);
}

std::vector<std::vector<Hypothesis>> Session::translateTokens(std::span<const Sequence> sources,
                                                              const SearchOptions &options,
                                                              const Constraints &constraints) {
  blameCaller([&] { checkPrefix(constraints.prefix, state->program); });
  std::vector<Request> requests;
  for (const Sequence &source : sources) {
    blameCaller([&] { checkSequence(state->program, inputSide(state->program), source); });
    requests.push_back({.id = std::ssize(requests), .source = source, .constraints = constraints});
  }
  std::vector<std::vector<Hypothesis>> results(sources.size());
  state->search(options, [&] {
    state->searcher.submit(std::move(requests));
    for (std::size_t done = 0; done < sources.size();) {
      state->searcher.wait(-1);
      for (auto &[id, outcome] : state->searcher.collect()) {
        results[id] = std::move(outcome.runnersUp);
        results[id].insert(results[id].begin(), outcome);
        ++done;
      }
      state->checkCancelled();
    }
  });
  return results;
}

std::vector<Score> Session::score(std::span<const std::string_view> sources,
                                  std::span<const std::string_view> targets) {
  checkCounts(sources.size(), targets.size());
  return state->beginScoring().scoreTexts(sources, targets);
}

std::vector<Score> Session::scoreTokens(std::span<const Sequence> sources,
                                        std::span<const Sequence> targets) {
  checkCounts(sources.size(), targets.size());
  Scorer &scorer = state->beginScoring();
  for (std::size_t i = 0; i < sources.size(); ++i)
    blameCaller([&] { scorer.check(sources[i], targets[i]); });
  return scorer.score(sources, targets);
}

std::vector<float> Session::logits(const Sequence &source, const Sequence &target) {
  Scorer &scorer = state->beginScoring();
  blameCaller([&] { scorer.check(source, target); });
  return scorer.logits({&source, 1}, {&target, 1});
}

Sequence Session::tokenize(std::string_view text, heddle_domain side) const {
  checkSize(text);
  return blameCaller([&] {
    return side == HEDDLE_SOURCE ? state->tokenizer->encode(text)
                                 : state->tokenizer->encodeTarget(text);
  });
}

Sequence Session::tokenizePart(std::string_view text) const {
  checkSize(text);
  return blameCaller([&] { return state->tokenizer->encodeBare(text); });
}

std::string Session::detokenize(std::span<const Token> target) const {
  return blameCaller([&] {
    for (const Token &token : target)
      checkSequence(state->program, HEDDLE_TARGET, {&token, 1});
    return state->tokenizer->decode(target);
  });
}

void Session::cancel() noexcept {
  state->cancelled = true;
  state->searcher.wake();
}

void Session::prepare(const SearchOptions &options) {
  state->search(options, [] {});
}
const Model &Session::model() const { return state->model; }
int Session::threads() const { return state->threads; }
const Totals &Session::totals() const { return state->searcher.totals(); }

} // namespace heddle::runtime
