#include "runtime/session/TextPipeline.h"

#include "runtime/session/MemoryMethod.h"
#include "runtime/session/RawMethod.h"
#include "runtime/session/SentenceMethod.h"
#include "runtime/session/Session.h"

namespace heddle::runtime {

TextPipeline::TextPipeline(const heddle_program &program)
    : program(program), task(Task::of(program)), defaultTokenizer(Tokenizer::create(program)) {
  if (task.input == HEDDLE_INPUT_SENTENCES)
    coverage.emplace(*defaultTokenizer);
}

Pair TextPipeline::find(std::string_view name) const {
  return blameCaller([&] { return task.findPair(name); });
}

Tokenizer TextPipeline::tokenizer(std::string_view pair) const {
  return defaultTokenizer->withFrame(find(pair).frame);
}

std::unique_ptr<Method> TextPipeline::method(const TranslateOptions &options) const {
  const Pair pair = find(options.pair);
  Tokenizer framed = defaultTokenizer->withFrame(pair.frame);
  std::unique_ptr<Method> method;
  if (!options.raw && options.prefix.empty() && coverage)
    method = std::make_unique<SentenceMethod>(
        program, std::move(framed), *coverage, LanguagePair::named(pair.codes()), options.search,
        pair.target.missingLetters, options.resources, options.splitsSentences);
  else if (options.resources.glossary)
    throw InvalidArgument("a glossary needs the rules for sentences, so the text cannot be raw, "
                          "and the model must have been built with --pair");
  else
    method = std::make_unique<RawMethod>(program, std::move(framed),
                                         options.keepsLineBreaks && !task.translates);
  if (options.resources.memory && !options.isDocument)
    return std::make_unique<MemoryMethod>(*options.resources.memory, std::move(method));
  return method;
}

} // namespace heddle::runtime
