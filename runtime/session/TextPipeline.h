#pragma once

#include "runtime/session/Method.h"
#include "runtime/support/Task.h"
#include "runtime/text/Coverage.h"

#include <memory>
#include <optional>

namespace heddle::runtime {

struct TranslateOptions;

/// How text reaches a program's model, for each of its language pairs. It loads the vocabularies
/// once, so all that it gives is cheap to make. Any threads may use it at once.
///
/// An empty name is that of the default pair, and an unknown one throws InvalidArgument.
class TextPipeline {
public:
  /// `program` must outlive it. Throws Error.
  explicit TextPipeline(const heddle_program &program);

  [[nodiscard]] Tokenizer tokenizer(std::string_view pair = {}) const;
  /// The way to translate lines with these options. It must not outlive the pipeline.
  [[nodiscard]] std::unique_ptr<Method> method(const TranslateOptions &options) const;

private:
  [[nodiscard]] Pair find(std::string_view name) const;

  const heddle_program &program;
  Task task;
  std::unique_ptr<const Tokenizer> defaultTokenizer;
  /// Only if the model reads sentences.
  std::optional<Coverage> coverage;
};

} // namespace heddle::runtime
