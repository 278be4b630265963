#include "runtime/tokenizer/Tokenizer.h"

#include "runtime/tokenizer/TokenizerTables.h"

namespace heddle::runtime {

std::unique_ptr<Tokenizer> Tokenizer::create(const heddle_program &program) {
  const auto tables = TokenizerTables::unpack(asText(program.tokenizer));
  return std::make_unique<Tokenizer>(
      Task::of(program).defaultPair().frame, Codec::create(tables.source),
      tables.target.empty() ? nullptr : Codec::create(tables.target));
}

} // namespace heddle::runtime
