// Runs the normaliser or the pre-tokenizer of a pipeline.
#pragma once

#include "runtime/support/Regex.h"
#include "runtime/tokenizer/BpePipeline.h"

#include <functional>
#include <span>

namespace heddle::runtime {

/// Steps with their patterns compiled. Any threads may use them at once.
class TextSteps {
public:
  using Consumer = std::function<void(Text)>;

  /// Throws Error for a malformed pattern.
  explicit TextSteps(std::span<const TextStep> steps);

  /// Calls `consume` with each stretch that the steps make of `text`, in order. None is empty.
  /// `isFirst` says whether the whole text begins with `text`.
  void run(Text text, bool isFirst, const Consumer &consume) const {
    runFrom(0, text, isFirst, consume);
  }

private:
  struct CompiledStep : TextStep {
    Regex regex;
  };

  void runFrom(std::size_t index, Text text, bool isFirst, const Consumer &consume) const;

  std::vector<CompiledStep> compiled;
};

} // namespace heddle::runtime
