#include "runtime/api/Result.h"

#include "runtime/api/Status.h"

namespace heddle::api {
namespace {

using runtime::Notice;

heddle_output blank(double score) {
  heddle_output output{};
  output.size = sizeof output;
  output.text = "";
  output.score = score;
  return output;
}

heddle_output view(const std::string &text, double score = 0) {
  heddle_output output = blank(score);
  output.text = text.c_str();
  output.text_size = text.size();
  return output;
}

heddle_output view(const runtime::Sequence &tokens, double score = 0) {
  heddle_output output = blank(score);
  output.tokens = tokens.data();
  output.token_count = tokens.size();
  return output;
}

heddle_output view(const std::vector<float> &values, double score = 0) {
  heddle_output output = blank(score);
  output.values = values.data();
  output.value_count = values.size();
  return output;
}

void addCandidate(Result::Entry &entry, heddle_output output, std::int64_t line,
                  std::int64_t rank) {
  output.line = line;
  output.rank = rank;
  entry.candidates.push_back(output);
}

void addNotices(Result::Entry &entry, const std::vector<Notice> &notices, std::int64_t line) {
  for (const Notice &notice : notices)
    entry.notices.push_back({.size = sizeof(heddle_notice),
                             .code = notice.code(),
                             .message = notice.message.c_str(),
                             .line = line,
                             .is_error = notice.isError()});
}

std::vector<Notice> noticesFor(runtime::Ending ending) {
  if (ending == runtime::Ending::LengthLimit)
    return {{Notice::Kind::CutOff, "the output was cut off at the length limit"}};
  if (ending == runtime::Ending::NonFinite)
    return {Notice::nonFinite()};
  return {};
}

} // namespace

void Result::add(runtime::TextResult translation) {
  Entry entry{view(texts.emplace_front(std::move(translation.text)))};
  for (runtime::LineResult &each : translation.lines) {
    const runtime::LineResult &line = lines.emplace_front(std::move(each));
    entry.output.score += line.alternatives.front().score;
    for (std::int64_t rank = 0; const auto &[text, score] : line.alternatives)
      addCandidate(entry, view(text, score), line.number, rank++);
    addNotices(entry, line.notices, line.number);
  }
  entries.push_back(std::move(entry));
}

void Result::add(runtime::DocumentResult translation) {
  Entry entry{view(texts.emplace_front(std::move(translation.bytes)), translation.score)};
  for (auto &[line, notice] : translation.notices)
    addNotices(entry, notices.emplace_front(1, std::move(notice)), line);
  entries.push_back(std::move(entry));
}

void Result::add(std::vector<runtime::Hypothesis> hypotheses) {
  Entry entry{};
  for (std::int64_t rank = 0; runtime::Hypothesis &each : hypotheses)
    addCandidate(entry, view(sequences.emplace_front(std::move(each.tokens)), each.score), 0,
                 rank++);
  entry.output = entry.candidates.front();
  addNotices(entry, notices.emplace_front(noticesFor(hypotheses.front().ending)), 1);
  entries.push_back(std::move(entry));
}

void Result::add(runtime::Score score) {
  Entry entry{view(arrays.emplace_front(std::move(score.tokens)), score.logProbability)};
  addNotices(entry, notices.emplace_front(std::move(score.notices)), 1);
  entries.push_back(std::move(entry));
}

void Result::add(std::vector<float> logits) {
  entries.push_back({view(arrays.emplace_front(std::move(logits)))});
}

void Result::add(runtime::Sequence tokens) {
  entries.push_back({view(sequences.emplace_front(std::move(tokens)))});
}

void Result::add(std::string text) {
  entries.push_back({view(texts.emplace_front(std::move(text)))});
}

void Result::judge(std::int32_t failOn) const {
  if (failOn == HEDDLE_FAIL_NEVER)
    return;
  for (std::size_t index = 0; index < entries.size(); ++index)
    for (const heddle_notice &notice : entries[index].notices)
      if (notice.is_error != 0 || failOn == HEDDLE_FAIL_ON_WARNING)
        throw Failure(HEDDLE_REJECTED, "{}{}{}",
                      entries.size() > 1 ? fmt::format("index {}, ", index) : "",
                      notice.line > 0 ? fmt::format("line {}: ", notice.line) : "", notice.message);
}

} // namespace heddle::api
