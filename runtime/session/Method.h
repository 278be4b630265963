#pragma once

#include "runtime/search/Search.h"
#include "runtime/session/Results.h"
#include "runtime/text/Glossary.h"
#include "runtime/text/Memory.h"
#include "runtime/text/Segment.h"

#include <functional>
#include <list>
#include <memory>
#include <string>

namespace heddle::runtime {

/// What a user has given to translate with. Either may be null.
struct Resources {
  std::shared_ptr<const Glossary> glossary = {};
  std::shared_ptr<const Memory> memory = {};
};

struct Passage;
using Passages = std::list<Passage>;

/// A stretch of a line's output. Either it is final, or it waits for a search.
struct Passage {
  /// A final passage that no search went into.
  static Passage copy(std::string text, std::vector<Notice> notices = {}) {
    return {.alternatives = {{.text = std::move(text)}}, .notices = std::move(notices)};
  }

  [[nodiscard]] bool isFinal() const { return !resume; }

  /// Best first.
  std::vector<Alternative> alternatives = {};
  std::vector<Notice> notices = {};
  /// The search that a final passage came from, if any.
  std::optional<TokenPair> origin = {};

  Sequence source = {};
  Constraints constraints = {};
  /// Given what the search found, makes the passages that take this one's place.
  std::function<Passages(const Outcome &)> resume = {};
};

struct Plan {
  Passages passages;
  /// If set, it may revise the whole line's result, and none of the text is final before then.
  std::function<void(LineResult &)> finish = {};
};

/// A way to translate a line, as a plan of searches that it revises as their results come in. It
/// keeps no state between lines, so a line's result cannot depend on another's.
class Method {
public:
  Method() = default;
  virtual ~Method() = default;
  Method(const Method &) = delete;
  Method &operator=(const Method &) = delete;

  /// The segment's text is UTF-8 without NUL. The plan must not outlive the method.
  [[nodiscard]] virtual Plan plan(const Segment &segment) const = 0;
};

} // namespace heddle::runtime
