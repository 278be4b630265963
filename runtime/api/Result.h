#pragma once

#include "runtime/api/Table.h"
#include "runtime/search/Search.h"
#include "runtime/session/Documents.h"

#include <forward_list>

namespace heddle::api {

/// What a heddle_result is: the runtime's results, and the C structs that point into them.
class Result : public heddle_result {
public:
  /// All that one input gave.
  struct Entry {
    heddle_output output;
    std::vector<heddle_output> candidates{};
    std::vector<heddle_notice> notices{};
  };

  Result() : heddle_result{&table} {}
  Result(const Result &) = delete;
  Result &operator=(const Result &) = delete;

  /// Each adds the entry for the next input.
  void add(runtime::TextResult translation);
  void add(runtime::DocumentResult translation);
  void add(std::vector<runtime::Hypothesis> hypotheses);
  void add(runtime::Score score);
  void add(std::vector<float> logits);
  void add(runtime::Sequence tokens);
  void add(std::string text);

  /// Throws Failure for the first notice that `failOn` does not let pass.
  void judge(std::int32_t failOn) const;

  /// Null past the last.
  [[nodiscard]] const Entry *entry(std::size_t index) const {
    return index < entries.size() ? &entries[index] : nullptr;
  }

private:
  std::vector<Entry> entries;
  // Lists, so that nothing moves once it is pointed to.
  std::forward_list<runtime::LineResult> lines;
  std::forward_list<std::vector<runtime::Notice>> notices;
  std::forward_list<std::string> texts;
  std::forward_list<runtime::Sequence> sequences;
  std::forward_list<std::vector<float>> arrays;
};

} // namespace heddle::api
