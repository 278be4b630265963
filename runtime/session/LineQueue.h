#pragma once

#include "runtime/search/Scheduler.h"
#include "runtime/session/Method.h"
#include "runtime/session/Session.h"
#include "runtime/text/LineSplitter.h"

#include "runtime/session/Results.h"
#include <deque>
#include <unordered_map>
#include <vector>

namespace heddle::runtime {

/// The best few ways to choose one alternative from each of a line's passages.
class Combination {
public:
  explicit Combination(int wanted) : wanted(wanted) {}

  /// `alternatives` are best first, and there is at least one.
  void append(std::vector<Alternative> alternatives);
  /// Best first, and no text twice. The first is made of each passage's best.
  [[nodiscard]] std::vector<Alternative> best() const;

private:
  /// A way through the passages so far. It refers to its beginning, which a long line would
  /// otherwise copy for each sentence.
  struct Path {
    double score;
    std::size_t previous, choice;
  };
  struct Stage {
    std::vector<Alternative> alternatives;
    std::vector<Path> paths;
  };

  std::size_t wanted;
  std::vector<Stage> stages;
};

/// The lines between reading and writing. It asks for the searches that their passages wait for,
/// takes the results in any order, and gives out the text in the order of the input.
class LineQueue {
public:
  /// Given the next part of the first line's best translation.
  using TextHandler = std::function<void(std::string_view part)>;
  using LineHandler = std::function<void(LineResult line)>;

  /// `batchSize` is the most sentences in flight. `options` must outlive the queue.
  LineQueue(const Method &method, const TranslateOptions &options, int batchSize);

  [[nodiscard]] bool empty() const { return entries.empty(); }
  /// Whether it has work enough, and more lines would only take memory.
  [[nodiscard]] bool full() const;

  void add(Line line);
  /// The searches that have become due since the last call.
  std::vector<Request> takeRequests() { return std::exchange(requests, {}); }
  void complete(std::int64_t id, const Outcome &outcome);
  /// Hands on all that is final and has nothing unfinished before it.
  void flush(const TextHandler &onText, const LineHandler &onLine);

private:
  struct Entry {
    /// Those not yet handed on.
    Passages passages;
    /// Those that have been.
    Combination combination;
    LineResult result;
    std::size_t bytes;
    std::function<void(LineResult &)> finish;
    /// If lines are remembered, the result of the first line with this text, once that is there.
    std::shared_ptr<std::optional<LineResult>> remembered = {};
    bool isRepeat = false;
  };
  struct Waiting {
    Entry *entry;
    Passages::iterator passage;
  };

  /// Returns whether an earlier line had this text.
  bool recognise(const std::string &text, Entry &entry);
  void insert(Entry &entry, Passages::iterator place, Passages passages);

  const Method &method;
  const TranslateOptions &options;
  std::size_t maxLines;
  std::deque<Entry> entries;
  std::size_t bytes = 0;
  std::vector<Request> requests;
  std::unordered_map<std::int64_t, Waiting> waiting;
  std::int64_t nextId = 0;
  std::unordered_map<std::string, std::shared_ptr<std::optional<LineResult>>> seen;
  std::size_t seenBytes = 0;
};

} // namespace heddle::runtime
