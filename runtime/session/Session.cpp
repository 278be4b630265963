#include "runtime/session/Session.h"

#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/exec/Thread.h"
#include "runtime/session/FrameTokens.h"
#include "runtime/session/LineQueue.h"
#include "runtime/session/Scorer.h"
#include "runtime/session/TextPipeline.h"

namespace heddle::runtime {
namespace {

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

/// The lines of some texts, one text after another.
class TextLines final : public LineSource {
public:
  explicit TextLines(std::span<const std::string_view> texts) : texts(texts) {}

  [[nodiscard]] bool mayWait() const override { return false; }

  std::optional<std::vector<Line>> read(const std::stop_token & /*stop*/) override {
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
        pipeline(program), dispatcher(model, options.batchSize) {}

  Dispatcher::Call beginSearches(const SearchOptions &options, const std::stop_token &stop) {
    blameCaller([&] { checkOptions(options, program); });
    return {dispatcher, options, stop};
  }

  /// `afterLines` is called whenever the handlers have been given all that is ready.
  void translate(LineSource &source, const TranslateOptions &options,
                 const LineQueue::TextHandler &onText, const LineQueue::LineHandler &onLine,
                 const std::function<void()> &afterLines);

  /// It must not outlive `call`.
  Scorer scorerFor(Dispatcher::Call &call, std::string_view pair = {}) {
    return {program, pipeline.tokenizer(pair),
            [this, &call](const std::function<void(Runner &)> &work) {
              call.withDevice([&] {
                runOnOwnStack(
                    [&] { work(forwardPass ? *forwardPass : forwardPass.emplace(model)); });
              });
            }};
  }

  const heddle_program &program;
  int threads;
  const heddle_variant &variant;
  std::unique_ptr<Device> device;
  Model model;
  TextPipeline pipeline;
  ResourceCache resources;
  /// Made on first use, as most sessions never need its memory.
  std::optional<Runner> forwardPass;
  Dispatcher dispatcher;
};

void Session::State::translate(LineSource &source, const TranslateOptions &options,
                               const LineQueue::TextHandler &onText,
                               const LineQueue::LineHandler &onLine,
                               const std::function<void()> &afterLines) {
  if (options.attention)
    checkAttention(program, *options.attention);
  blameCaller([&] { checkPrefix(options.prefix, program); });
  // The searches refer to the method, so it must outlive the call.
  const std::unique_ptr<Method> method = pipeline.method(options);
  Dispatcher::Call call = beginSearches(options.search, options.stop);
  const auto handOnText = [&](std::string_view part) {
    call.checkCancelled();
    onText(part);
  };
  const auto handOnLine = [&](LineResult line) {
    call.checkCancelled();
    for (const TokenPair &pair : line.searches)
      line.attention.push_back(
          scorerFor(call, options.pair)
              .attention(pair, options.attention.value_or(AttentionOptions())));
    onLine(std::move(line));
  };

  LineQueue queue(*method, options, call.batchSize());
  Intake intake(source, [&] { call.wake(); });
  Stopwatch stopwatch(model.profile);
  while (true) {
    // All that is at hand goes in together, so that it is shared out evenly among the lanes.
    bool tookLines = false;
    for (std::optional<Line> line; !queue.full() && (line = intake.take()); tookLines = true) {
      call.checkCancelled();
      queue.add(std::move(*line));
    }
    if (intake.isExhausted() && queue.empty())
      return;
    call.submit(queue.takeRequests());
    stopwatch.lap("text");

    // New lines may need no search, and then nothing would end a wait.
    const Dispatcher::Call::Outcomes outcomes = tookLines ? call.collect() : call.wait();
    stopwatch.restart();
    for (const auto &[id, outcome] : outcomes)
      queue.complete(id, outcome);
    // All later output waits for a second try, and at the back it would let the lanes run dry.
    call.submit(queue.takeRequests(), Dispatcher::Call::Turn::First);
    queue.flush(handOnText, handOnLine);
    afterLines();
  }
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
                                                              const Constraints &given,
                                                              const std::stop_token &stop,
                                                              std::string_view pair) {
  Constraints constraints = given;
  const Tokenizer tokenizer = state->pipeline.tokenizer(pair);
  const FrameTokens frame(state->program, tokenizer);
  constraints.firstToken = tokenizer.firstToken();
  blameCaller([&] { checkPrefix(constraints.prefix, state->program); });
  Dispatcher::Call call = state->beginSearches(options, stop);
  std::vector<Request> requests;
  for (const Sequence &source : sources) {
    blameCaller([&] { checkSequence(state->program, inputSide(state->program), source); });
    constraints.frame = frame.measure(source);
    requests.push_back({.id = std::ssize(requests), .source = source, .constraints = constraints});
  }
  std::vector<std::vector<Hypothesis>> results(sources.size());
  call.submit(std::move(requests));
  for (std::size_t done = 0; done < sources.size();) {
    for (auto &[id, outcome] : call.wait()) {
      results[id] = std::move(outcome.runnersUp);
      results[id].insert(results[id].begin(), outcome);
      ++done;
    }
  }
  return results;
}

std::vector<Score> Session::score(std::span<const std::string_view> sources,
                                  std::span<const std::string_view> targets,
                                  const std::stop_token &stop, std::string_view pair) {
  checkCounts(sources.size(), targets.size());
  Dispatcher::Call call(state->dispatcher, {}, stop);
  return state->scorerFor(call, pair).scoreTexts(sources, targets);
}

std::vector<Score> Session::scoreTokens(std::span<const Sequence> sources,
                                        std::span<const Sequence> targets,
                                        const std::stop_token &stop, std::string_view pair) {
  checkCounts(sources.size(), targets.size());
  Dispatcher::Call call(state->dispatcher, {}, stop);
  Scorer scorer = state->scorerFor(call, pair);
  for (std::size_t i = 0; i < sources.size(); ++i)
    blameCaller([&] { scorer.checkScorable(sources[i], targets[i]); });
  return scorer.score(sources, targets);
}

std::vector<float> Session::logits(const Sequence &source, const Sequence &target) {
  Dispatcher::Call call(state->dispatcher, {}, {});
  Scorer scorer = state->scorerFor(call);
  blameCaller([&] { scorer.check(source, target); });
  return scorer.logits({&source, 1}, {&target, 1});
}

Sequence Session::tokenize(std::string_view text, heddle_domain side, std::string_view pair) const {
  checkSize(text);
  const Tokenizer tokenizer = state->pipeline.tokenizer(pair);
  return blameCaller([&] {
    return side == HEDDLE_SOURCE ? tokenizer.encode(text)
                                 : encodeGivenTarget(state->program, tokenizer, text);
  });
}

Sequence Session::tokenizePart(std::string_view text) const {
  checkSize(text);
  return blameCaller([&] { return state->pipeline.tokenizer().encodeBare(text); });
}

std::string Session::detokenize(std::span<const Token> target) const {
  return blameCaller([&] {
    for (const Token &token : target)
      checkSequence(state->program, HEDDLE_TARGET, {&token, 1});
    return state->pipeline.tokenizer().decode(target);
  });
}

Resources Session::load(const ResourceFiles &files, std::string_view pair) {
  return blameCaller([&] { return state->resources.load(files, state->program, pair); });
}

void Session::cancel() noexcept { state->dispatcher.cancelAll(); }

void Session::prepare(const SearchOptions &options) { state->beginSearches(options, {}).prepare(); }

const Model &Session::model() const { return state->model; }
int Session::threads() const { return state->threads; }
Totals Session::totals() const { return state->dispatcher.totals(); }

} // namespace heddle::runtime
