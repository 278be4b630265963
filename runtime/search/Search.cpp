#include "runtime/search/Search.h"

#include "runtime/core/Error.h"

#include <cmath>

namespace heddle::runtime {

void checkOptions(const SearchOptions &options) {
  if (options.beamSize < 1 || options.beamSize > maxBeamSize)
    throw Error("the beam size is {}, and must be from 1 to {}", options.beamSize, maxBeamSize);
  if (std::isnan(options.lengthPenalty) || std::abs(options.lengthPenalty) > maxLengthPenalty)
    throw Error("the length penalty is {0}, and must be from -{1} to {1}", options.lengthPenalty,
                maxLengthPenalty);
  if (options.maxLength < 0)
    throw Error("the length limit is {}, and cannot be negative", options.maxLength);
  if (options.nBest < 1 || options.nBest > options.beamSize)
    throw Error("n-best is {}, and must be from 1 to the beam size, {}", options.nBest,
                options.beamSize);
}

} // namespace heddle::runtime
