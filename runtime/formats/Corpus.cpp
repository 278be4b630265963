#include "runtime/formats/Corpus.h"

#include "runtime/core/Error.h"
#include "runtime/formats/LineReader.h"

namespace heddle {

std::int64_t forEachPair(const Corpus &corpus, const std::function<void(const TextPair &)> &use) {
  LineReader sources(corpus.source), targets(corpus.target);
  std::string source, target;
  while (sources.read(source) && targets.read(target))
    use({.source = source, .target = target, .line = sources.linesRead()});
  // Whichever is longer is read to its end, for the count.
  while (sources.read(source) || targets.read(target)) {
  }

  if (sources.linesRead() != targets.linesRead())
    throw Error("{} has {} lines but {} has {}; each line of one must translate that of the other",
                corpus.source.string(), sources.linesRead(), corpus.target.string(),
                targets.linesRead());
  if (sources.linesRead() == 0)
    throw Error("{} are empty: they have 0 lines", corpus.name());
  return sources.linesRead();
}

} // namespace heddle
