#include "runtime/tools/translator/Tasks.h"

#include "runtime/tools/translator/HeatMap.h"

namespace heddle::runtime {
namespace {

/// Reads until there is a line in `lines`, and returns whether there is.
bool refill(std::deque<Line> &lines, InputLines &input) {
  while (lines.empty()) {
    auto more = input.read({});
    if (!more)
      return false;
    std::ranges::move(*more, std::back_inserter(lines));
  }
  return true;
}

std::vector<std::string_view> textsOf(const std::deque<Line> &lines, std::size_t count) {
  std::vector<std::string_view> texts;
  texts.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    texts.emplace_back(lines[i].text);
  return texts;
}

} // namespace

void translateLines(Session &session, InputLines &input, const TranslateOptions &options,
                    Format format, ResultWriter &writer, Output *picture) {
  HeatMap heatMap;
  session.translate(input, options, [&](std::span<const LineResult> lines) {
    for (const LineResult &line : lines) {
      writer.add(line.number, formatRecord(line, format), line.notices);
      if (picture != nullptr)
        heatMap.add(line);
    }
    writer.flush();
  });
  if (picture != nullptr) {
    picture->write(heatMap.svg());
    picture->commit();
  }
}

void scoreLines(Session &session, InputLines &input, InputLines &translations,
                std::string_view pair, Format format, ResultWriter &writer) {
  std::deque<Line> sources, targets;
  for (std::int64_t done = 0;;) {
    const bool hasSource = refill(sources, input), hasTarget = refill(targets, translations);
    if (hasSource != hasTarget)
      throw Error("{} has only {} lines, and {} has more",
                  (hasSource ? translations : input).file().name(), done,
                  (hasSource ? input : translations).file().name());
    if (!hasSource)
      return;

    const std::size_t count = std::min(sources.size(), targets.size());
    for (Score &score :
         session.score(textsOf(sources, count), textsOf(targets, count), /*stop=*/{}, pair)) {
      if (sources.front().overflowed || targets.front().overflowed)
        score = {.logProbability = 0, .tokens = {}, .notices = {Notice::lineTooLong()}};
      ++done;
      writer.add(done, formatRecord(done, score, format), score.notices);
      sources.pop_front();
      targets.pop_front();
    }
    writer.flush();
    translations.markDone(done);
  }
}

} // namespace heddle::runtime
