#include "runtime/translator/LineTranslator.h"

#include "runtime/text/Utf8.h"

#include <poll.h>

#include <algorithm>
#include <array>

namespace heddle::runtime {
namespace {

/// A hundred sentences or so: enough to fill a batch, and quickly tokenized.
constexpr std::size_t readSize = 16 << 10;
/// Batches that may overtake one slow sentence before the lanes run short of work.
constexpr std::size_t batchesInWindow = 32;

} // namespace

LineTranslator::LineTranslator(const Model &model, const SearchOptions &search,
                               const BatchOptions &batch, Reporter report)
    : program(model.program), report(std::move(report)), tokenizer(Tokenizer::create(program)),
      window(batchesInWindow * batch.size),
      scheduler(
          model, search, batch,
          [this](std::int64_t id, const Hypothesis &hypothesis) { mailbox.post(id, hypothesis); },
          [this](std::exception_ptr failure) { mailbox.post(std::move(failure)); }) {}

Totals LineTranslator::translate(Input &input, Output &output) {
  LineSplitter splitter;
  std::array<char, readSize> buffer{};
  for (bool ended = false; !ended || !pending.empty();) {
    const bool wantInput = !ended && pending.size() < window;
    std::array<pollfd, 2> events{{
        {.fd = mailbox.descriptor(), .events = POLLIN, .revents = 0},
        {.fd = wantInput ? input.descriptor() : -1, .events = POLLIN, .revents = 0},
    }};
    poll(events.data(), events.size(), -1);

    if (events[1].revents != 0) {
      const std::string_view bytes = input.read(buffer);
      ended = bytes.empty();
      begin(ended ? splitter.finish() : splitter.feed(bytes));
    }
    for (const auto &[number, hypothesis] : mailbox.collect())
      complete(pending[number - firstPending], hypothesis);
    writeFinished(output);
  }
  return totals;
}

void LineTranslator::begin(std::vector<Line> lines) {
  std::vector<Request> requests;
  for (Line &line : lines) {
    const std::int64_t number = firstPending + std::ssize(pending);
    Pending &entry = pending.emplace_back();
    if (!line.overflowed && isBlank(line.text)) {
      entry.done = true;
      continue;
    }
    try {
      requests.push_back({.id = number, .source = tokenize(line, entry)});
      ++totals.sentences;
      totals.sourceTokens += std::ssize(requests.back().source);
    } catch (const Error &error) {
      fail(entry, error.what());
    }
  }
  scheduler.submit(std::move(requests));
}

Sequence LineTranslator::tokenize(Line &line, Pending &entry) const {
  if (line.overflowed)
    throw Error("too long: over {} bytes, and the model takes at most {} tokens",
                LineSplitter::maxBytes, program.max_length);
  if (repairUtf8(line.text))
    entry.messages.emplace_back("warning: invalid UTF-8 or NUL was replaced with U+FFFD");
  Sequence source = tokenizer->encode(line.text);
  checkSequence(program, HEDDLE_SOURCE, source);
  return source;
}

void LineTranslator::complete(Pending &entry, const Hypothesis &hypothesis) {
  if (hypothesis.ending == Ending::NonFinite) {
    fail(entry, "the model's scores are not finite numbers");
    return;
  }
  const std::int64_t length = std::ssize(hypothesis.tokens);
  totals.outputTokens += length;
  entry.done = true;
  entry.translation = tokenizer->decode(hypothesis.tokens);
  // A tokenizer with byte pieces can spell a line break, which would shift every later line.
  std::ranges::replace_if(entry.translation, [](char c) { return c == '\n' || c == '\r'; }, ' ');

  if (hypothesis.ending == Ending::LengthLimit)
    entry.messages.push_back(
        fmt::format("warning: the translation was cut off at {} tokens; {}", length,
                    length < program.max_length ? "see --max-length" : "the model allows no more"));
  else if (isBlank(entry.translation))
    entry.messages.emplace_back("warning: the model gave an empty translation");
}

void LineTranslator::fail(Pending &entry, std::string_view reason) {
  entry.messages.push_back(fmt::format("error: {}", reason));
  entry.done = true;
  ++totals.failedLines;
}

void LineTranslator::writeFinished(Output &output) {
  std::string text;
  for (; !pending.empty() && pending.front().done; pending.pop_front(), ++firstPending) {
    for (const std::string &message : pending.front().messages)
      report(fmt::format("line {}: {}", firstPending, message));
    text.append(pending.front().translation).push_back('\n');
  }
  output.write(text);
}

} // namespace heddle::runtime
