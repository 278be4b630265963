#include "runtime/tokenizer/Tokenizer.h"

#include "runtime/tokenizer/TokenizerTables.h"

namespace heddle::runtime {

std::unique_ptr<Tokenizer> Tokenizer::create(const heddle_program &program) {
  const auto tables = TokenizerTables::unpack(asText(program.tokenizer));
  const auto copy = [](std::span<const Token> run) { return Sequence(run.begin(), run.end()); };
  Frame frame{.prefix = asText(program.prefix),
              .beforeSource = copy(tables.sourceOpening),
              .afterSource = copy(tables.sourceClosing),
              .beforeTarget = copy(tables.targetOpening)};
  if (hasSource(program) && tables.addsEndToken)
    frame.afterSource.insert(frame.afterSource.begin(), static_cast<Token>(program.end_token));
  // A definition's prompt begins as a target does, and is left open.
  if (!hasSource(program) && generationOf(program).bare_prompts == 0) {
    frame.beforeSource = {static_cast<Token>(program.start_token)};
    frame.afterSource.clear();
  }
  return std::make_unique<Tokenizer>(std::move(frame), Codec::create(tables.source),
                                     tables.target.empty() ? nullptr
                                                           : Codec::create(tables.target));
}

} // namespace heddle::runtime
