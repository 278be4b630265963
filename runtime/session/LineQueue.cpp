#include "runtime/session/LineQueue.h"

#include "runtime/support/Random.h"
#include "runtime/support/Utf8.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <tuple>

namespace heddle::runtime {

void Combination::append(std::vector<Alternative> alternatives) {
  std::vector<Path> paths;
  const std::size_t before = stages.empty() ? 1 : stages.back().paths.size();
  for (std::size_t previous = 0; previous < before; ++previous) {
    const double score = stages.empty() ? 0 : stages.back().paths[previous].score;
    for (std::size_t choice = 0; choice < alternatives.size(); ++choice)
      paths.push_back(
          {.score = score + alternatives[choice].score, .previous = previous, .choice = choice});
  }
  std::ranges::sort(paths, {}, [](const Path &path) {
    return std::tuple(-path.score, path.previous, path.choice);
  });
  stages.push_back({.alternatives = std::move(alternatives),
                    .paths = {paths.begin(), paths.begin() + std::min(wanted, paths.size())}});
}

std::vector<Alternative> Combination::best() const {
  if (stages.empty())
    return {{}};
  std::vector<Alternative> results;
  std::vector<std::string_view> texts(stages.size());
  for (const Path &last : stages.back().paths) {
    const Path *path = &last;
    for (std::size_t stage = stages.size(); stage-- > 0;) {
      texts[stage] = stages[stage].alternatives[path->choice].text;
      if (stage > 0)
        path = &stages[stage - 1].paths[path->previous];
    }
    std::string text = fmt::format("{}", fmt::join(texts, ""));
    // Different tokens can spell the same text.
    if (std::ranges::count(results, text, &Alternative::text) == 0)
      results.push_back({.text = std::move(text), .score = last.score});
  }
  return results;
}

namespace {

/// Batches that may overtake one slow sentence before the lanes run short of work.
constexpr std::size_t batchesInWindow = 32;
/// Tens of thousands of sentences, however long the lines that they are in.
constexpr std::size_t bytesInWindow = std::size_t{2} << 20;
/// So much text is remembered, to find the lines that are repeated.
constexpr std::size_t bytesRemembered = std::size_t{32} << 20;

} // namespace

LineQueue::LineQueue(const Method &method, const TranslateOptions &options, int batchSize)
    : method(method), options(options), maxLines(batchesInWindow * batchSize) {}

bool LineQueue::full() const { return entries.size() >= maxLines || bytes >= bytesInWindow; }

void LineQueue::add(Line line) {
  Entry &entry = entries.emplace_back(Entry{.passages = {},
                                            .combination = Combination(options.search.nBest),
                                            .result = {.number = line.number,
                                                       .alternatives = {},
                                                       .ending = std::move(line.ending),
                                                       .notices = {}},
                                            .bytes = line.text.size(),
                                            .finish = {}});
  bytes += entry.bytes;
  if (line.overflowed) {
    entry.result.notices.push_back(Notice::lineTooLong());
  } else if (auto fault = findEncodingFault(line.text)) {
    entry.result.notices.push_back({Notice::Kind::InvalidEncoding, std::move(*fault)});
  } else if (!recognise(line.text, entry)) {
    Plan plan = method.plan({.text = line.text,
                             .spans = line.spans,
                             .count = line.count,
                             .mayBeLabel = options.hasLabels});
    entry.finish = std::move(plan.finish);
    insert(entry, entry.passages.end(), std::move(plan.passages));
  }
}

bool LineQueue::recognise(const std::string &text, Entry &entry) {
  if (!options.resources.memory || options.isDocument || options.search.sampling ||
      options.attention)
    return false;
  if (seenBytes > bytesRemembered) {
    seen.clear();
    seenBytes = 0;
  }
  const auto [known, isNew] = seen.try_emplace(text, std::make_shared<std::optional<LineResult>>());
  seenBytes += isNew ? text.size() + sizeof(LineResult) : 0;
  entry.remembered = known->second;
  return entry.isRepeat = !isNew;
}

void LineQueue::complete(std::int64_t id, const Outcome &outcome) {
  const auto [entry, passage] = waiting.extract(id).mapped();
  insert(*entry, passage, passage->resume(outcome));
  entry->passages.erase(passage);
}

void LineQueue::insert(Entry &entry, Passages::iterator place, Passages passages) {
  for (auto passage = passages.begin(); passage != passages.end(); ++passage) {
    if (passage->isFinal())
      continue;
    waiting.emplace(nextId, Waiting{.entry = &entry, .passage = passage});
    if (!options.prefix.empty())
      passage->constraints.prefix = options.prefix;
    passage->constraints.seed = hashOf(options.seed, entry.result.number);
    requests.push_back({.id = nextId++,
                        .source = std::move(passage->source),
                        .constraints = std::move(passage->constraints)});
  }
  entry.passages.splice(place, passages);
}

void LineQueue::flush(const TextHandler &onText, const LineHandler &onLine) {
  for (; !entries.empty(); entries.pop_front()) {
    auto &[passages, combination, result, size, finish, remembered, isRepeat] = entries.front();
    for (; !passages.empty(); passages.pop_front()) {
      Passage &passage = passages.front();
      if (!passage.isFinal())
        return;
      if (!finish)
        onText(passage.alternatives.front().text);
      combination.append(std::move(passage.alternatives));
      if (passage.origin && options.attention)
        result.searches.push_back(std::move(*passage.origin));
      for (Notice &notice : passage.notices)
        if (notice.kind == Notice::Kind::MissingTerm ||
            std::ranges::count(result.notices, notice.kind, &Notice::kind) == 0)
          result.notices.push_back(std::move(notice));
    }
    result.alternatives = combination.best();
    if (finish) {
      finish(result);
      onText(result.text());
    }
    if (isRepeat) {
      result.alternatives = remembered->value().alternatives;
      result.notices = remembered->value().notices;
      onText(result.text());
    } else if (remembered) {
      *remembered = result;
    }
    bytes -= size;
    onLine(std::move(result));
  }
}

} // namespace heddle::runtime
