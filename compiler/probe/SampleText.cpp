#include "compiler/probe/SampleText.h"

#include "dialect/ir/ModelInfo.h"
#include "runtime/tokenizer/Tokenizer.h"
#include "runtime/tokenizer/TokenizerTables.h"

#include <random>

namespace heddle {
namespace {

using runtime::Sequence;

/// The most tokens of one sequence, and of all targets together.
constexpr int64_t longestSequence = 32, mostTargetTokens = 48;
/// Three copies of the logits are in memory at once, so a large vocabulary gets fewer tokens.
constexpr int64_t mostLogits = 1 << 23;

/// `reply` after `prompt`. Where they are more than `longest`, the middle of the prompt is left
/// out, as its ends have the control tokens, whose activations are often the most extreme.
Sequence asReply(Sequence prompt, const Sequence &reply, int64_t longest) {
  constexpr int64_t opening = 4;
  const int64_t excess = std::ssize(prompt) + std::ssize(reply) - longest;
  if (const int64_t cut = std::min(excess, std::ssize(prompt) - opening); cut > 0)
    prompt.erase(prompt.begin() + opening, prompt.begin() + opening + cut);
  llvm::append_range(prompt, reply);
  return prompt;
}

} // namespace

std::optional<runtime::Tokenizer> tokenizerOf(const LoadedModel &model) {
  if (model.tokenizer.empty())
    return std::nullopt;
  const auto tables = runtime::TokenizerTables::unpack(model.tokenizer);
  return runtime::Tokenizer(model.task.defaultPair().frame, runtime::Codec::create(tables.source),
                            tables.target.empty() ? nullptr
                                                  : runtime::Codec::create(tables.target));
}

std::vector<std::string> sampleSentences() {
  return {"The ferry leaves at noon.",
          "Why did nobody tell us that the road was closed?",
          "Prices rose by 4 percent last year, and wages did not keep up.",
          "She put the letter back and turned off the light.",
          "The council will decide on the new bridge in March.",
          "If it keeps raining, the match will have to be played on Sunday.",
          "Please keep your ticket until the end of the journey.",
          "Most of the patients were able to go home after two days."};
}

reference::Batch sampleBatch(const LoadedModel &model) {
  const ModelInfo info = ModelInfo::read(*model.module);
  const std::optional<runtime::Tokenizer> tokenizer = tokenizerOf(model);
  const int64_t longest = std::min(longestSequence, info.maxLength);
  std::mt19937 random(info.targetVocabulary);
  const auto fillIn = [&](Sequence tokens, runtime::Token unknown, int64_t vocabulary) {
    for (runtime::Token &token : tokens)
      if (token == unknown)
        token = static_cast<runtime::Token>(random() % std::max<int64_t>(vocabulary, 1));
    return tokens;
  };
  const Sequence blanks(longestSequence / 2, runtime::noToken);

  std::vector<Sequence> sources, targets;
  int64_t room = std::clamp<int64_t>(mostLogits / info.targetVocabulary, 1, mostTargetTokens);
  for (const std::string &sentence : sampleSentences()) {
    if (room == 0)
      break;
    Sequence source = tokenizer ? fillIn(tokenizer->encode(sentence),
                                         tokenizer->source().unknownToken(), info.sourceVocabulary)
                                : fillIn(blanks, runtime::noToken, info.sourceVocabulary);
    // A source keeps its last token, which marks its end, and attention needs at least one.
    if (std::ssize(source) > longest)
      source.erase(source.begin() + longest - 1, source.end() - 1);
    source.resize(std::max<size_t>(source.size(), 1));
    sources.push_back(std::move(source));

    // The model's own translation would be more typical, but takes a pass for each token.
    Sequence target = tokenizer ? fillIn(tokenizer->encodeTarget(sentence),
                                         tokenizer->unknownToken(), info.targetVocabulary)
                                : fillIn(blanks, runtime::noToken, info.targetVocabulary);
    if (info.sourceVocabulary == 0 && tokenizer && tokenizer->hasPrompt(info.endToken))
      target = asReply(tokenizer->encode(sentence), target, longest);
    else
      target.insert(target.begin(), static_cast<runtime::Token>(info.startToken));
    target.resize(std::min({std::ssize(target), longest, room}));
    room -= std::ssize(target);
    targets.push_back(std::move(target));
  }
  return reference::Batch::of(sources, targets);
}

} // namespace heddle
