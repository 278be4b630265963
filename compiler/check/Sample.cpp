#include "compiler/check/Checks.h"
#include "compiler/check/harness/ForcedDecoder.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle {

Pairs translateSample(const runtime::Model &model, const std::vector<std::string> &lines) {
  // Sequences are kept short, as the reference interpreter is slow.
  const auto longest = std::min<size_t>(32, model.program.max_length);
  const auto start = static_cast<runtime::Token>(model.program.start_token);
  const auto end = static_cast<runtime::Token>(model.program.end_token);
  const auto tokenizer = runtime::Tokenizer::create(model.program);

  Pairs pairs;
  if (model.variant.encode == nullptr) {
    // A model that reads no source is given the text as its target.
    for (const std::string &line : lines) {
      runtime::Sequence &target = pairs.targets.emplace_back(tokenizer->encodeBare(line));
      target.insert(target.begin(), start);
      target.resize(std::min(target.size(), longest));
      pairs.sources.emplace_back();
    }
    return pairs;
  }

  for (const std::string &line : lines) {
    runtime::Sequence &source = pairs.sources.emplace_back(tokenizer->encode(line));
    if (source.size() > longest)
      source.erase(source.begin() + static_cast<ptrdiff_t>(longest) - 1, source.end() - 1);
    runtime::checkSequence(model.program, HEDDLE_SOURCE, source);
    pairs.targets.emplace_back(longest, start);
  }
  const runtime::Sequence forced = tokenizer->encodeTarget("");
  ForcedDecoder decoder(model, pairs);
  for (size_t next = 1; next < longest && decoder.advance(); next++) {
    const runtime::Candidates best = decoder.step(1);
    // If the scores are NaN, the best token may be any number at all.
    for (auto [target, token] : llvm::zip(pairs.targets, best.tokens))
      if (next <= forced.size())
        target[next] = forced[next - 1];
      else
        target[next] = token >= 0 && token < model.program.vocabulary[HEDDLE_TARGET] ? token : end;
  }
  // A target keeps four tokens even if it ends sooner, so that the caches are put to use.
  for (runtime::Sequence &target : pairs.targets)
    target.erase(
        std::find(target.begin() + std::min<ptrdiff_t>(4, std::ssize(target)), target.end(), end),
        target.end());
  return pairs;
}

} // namespace heddle
