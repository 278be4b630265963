#pragma once

#include "runtime/session/SentenceMethod.h"
#include "runtime/support/Utf8.h"

#include <set>
#include <sstream>

/// Runs the rules for raw text around a model that is a function from text to text.
namespace heddle::runtime::fake {

/// A token for each character after NFKC. It knows Thai, and printable Latin-1 but for { } and Ö.
class CharacterCodec final : public Codec {
public:
  static constexpr Token end = 1, unknown = 2, size = 0xe80;

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    Sequence tokens;
    for (const char32_t c : runtime::normalise(decodeUtf8(text), NormalForm::Compatible)) {
      const bool known =
          (c >= U' ' && c <= U'~') || (c > 0xa0 && c <= 0xff) || (c > 0xe00 && c < size);
      tokens.push_back(known && !isOneOf(c, U"{}Ö") ? static_cast<Token>(c) : unknown);
    }
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    std::string text;
    for (const Token token : tokens)
      appendUtf8(text, token == unknown ? U'⁇' : token);
    return text;
  }

  [[nodiscard]] Token unknownToken() const override { return unknown; }
};

/// Any further lines of its answer are the runners-up.
using Script = std::function<std::string(std::string source)>;

struct Transcript {
  std::string text;
  /// All that the model was given, in order.
  std::vector<std::string> sources;
  std::set<std::string> notices;
};

/// Carries out `plan`. `search` is given each waiting passage, and adds its source to the
/// transcript.
inline Transcript follow(Plan plan, int maxLength,
                         const std::function<Outcome(const Passage &, Transcript &)> &search) {
  Transcript transcript;
  LineResult result{.alternatives = {{}}, .ending = {}, .notices = {}};
  auto &[rest, finish] = plan;
  for (; !rest.empty(); rest.pop_front()) {
    const Passage &passage = rest.front();
    if (passage.isFinal()) {
      result.alternatives.front().text += passage.alternatives.front().text;
      result.notices.insert(result.notices.end(), passage.notices.begin(), passage.notices.end());
      continue;
    }
    Outcome outcome = search(passage, transcript);
    if (passage.constraints.aligned) {
      rest.splice(std::next(rest.begin()), passage.resume(outcome));
      continue;
    }
    std::erase(outcome.tokens, passage.constraints.banned);
    const int limit = maxLength > 0 ? maxLength : passage.constraints.maxLength;
    if (std::ssize(outcome.tokens) >= limit) {
      outcome.tokens.resize(limit);
      outcome.ending = Ending::LengthLimit;
    }
    rest.splice(std::next(rest.begin()), passage.resume(outcome));
  }
  if (finish)
    finish(result);
  transcript.text = result.text();
  for (const Notice &notice : result.notices)
    transcript.notices.insert(notice.code());
  return transcript;
}

inline Transcript runScript(std::string_view line, const Script &script, std::string_view pair = "",
                            int maxLength = 0, std::span<const Span> spans = {}) {
  static const Tokenizer tokenizer({.afterSource = {CharacterCodec::end}},
                                   std::make_unique<CharacterCodec>());
  static const Coverage coverage(tokenizer);
  heddle_program program{};
  program.vocabulary[HEDDLE_SOURCE] = CharacterCodec::size;
  program.max_length = 1024;
  const SentenceMethod method(program, tokenizer, coverage, LanguagePair::named(pair),
                              {.maxLength = maxLength});
  const auto search = [&](const Passage &passage, Transcript &transcript) {
    transcript.sources.push_back(
        tokenizer.decode({passage.source.data(), passage.source.size() - 1}));
    Outcome outcome;
    std::istringstream answers(script(transcript.sources.back()));
    std::string answer;
    std::getline(answers, answer);
    outcome.tokens = tokenizer.encodeBare(answer);
    while (passage.constraints.keepsAllFinished && std::getline(answers, answer))
      outcome.runnersUp.push_back({.tokens = tokenizer.encodeBare(answer)});
    return outcome;
  };
  return follow(method.plan({.text = line, .spans = spans}), maxLength, search);
}

/// The attention of a model that writes each word in capitals or with another ending: a character
/// attends to the source's word that begins with the same three letters as its own.
inline std::vector<float> attendByStem(std::span<const Token> source,
                                       std::span<const Token> target) {
  const auto stemsOf = [](std::span<const Token> tokens) {
    std::u32string text(tokens.begin(), tokens.end());
    std::ranges::transform(text, text.begin(), toLower);
    std::vector<std::u32string> stems(text.size());
    for (const Range word : findWords(text))
      std::fill_n(&stems[word.begin], word.end - word.begin, word.in(text).substr(0, 3));
    return stems;
  };
  const std::vector<std::u32string> columns = stemsOf(source);
  std::vector<float> weights;
  for (const std::u32string &row : stemsOf(target))
    for (const std::u32string &column : columns)
      weights.push_back(!row.empty() && row == column ? 1 : 0);
  return weights;
}

struct Aids {
  bool canAlign = true;
  Resources resources = {};
  std::span<const Span> spans = {};
  std::optional<std::int64_t> count = {};
};

/// As `runScript`, from English into German, with what a translator of documents has. The
/// transcript has "?" for each look at the attention, and a forced beginning after its source and a
/// "|".
inline Transcript runAided(std::string_view line, const Script &script, const Aids &aids = {}) {
  static const Tokenizer tokenizer({.afterSource = {CharacterCodec::end}},
                                   std::make_unique<CharacterCodec>());
  static const Coverage coverage(tokenizer);
  heddle_program program{};
  program.vocabulary[HEDDLE_SOURCE] = program.vocabulary[HEDDLE_TARGET] = CharacterCodec::size;
  program.max_length = 1024;
  heddle_task task = taskOf(program);
  task.alignment.writing_weight = aids.canAlign ? 1 : 0;
  program.task = &task;
  const SentenceMethod method(program, tokenizer, coverage, LanguagePair::named("en-de"), {}, {},
                              aids.resources);
  const auto search = [&](const Passage &passage, Transcript &transcript) {
    Outcome outcome;
    if (passage.constraints.aligned) {
      transcript.sources.emplace_back("?");
      outcome.attention = attendByStem(passage.source, *passage.constraints.aligned);
      return outcome;
    }
    std::string source = tokenizer.decode({passage.source.data(), passage.source.size() - 1});
    if (!passage.constraints.prefix.empty())
      source += '|' + tokenizer.decode(passage.constraints.prefix);
    outcome.tokens = tokenizer.encodeBare(script(transcript.sources.emplace_back(source)));
    return outcome;
  };
  return follow(method.plan({.text = line, .spans = aids.spans, .count = aids.count}), 0, search);
}

/// The same for a model without a source, whose frame is longer than any sentence may be. The
/// script is given the text inside that frame, and all lines of its answer are one reply.
inline Transcript runPrompted(std::string_view line, const Script &script, std::string_view pair) {
  static const Tokenizer tokenizer({.prefix = std::string(300, '>'), .suffix = " ="},
                                   std::make_unique<CharacterCodec>());
  static const Coverage coverage(tokenizer);
  heddle_program program{};
  program.vocabulary[HEDDLE_TARGET] = CharacterCodec::size;
  program.max_length = 1024;
  const SentenceMethod method(program, tokenizer, coverage, LanguagePair::named(pair), {});
  const auto search = [&](const Passage &passage, Transcript &transcript) {
    const auto [before, after] = passage.constraints.frame;
    const std::span text(passage.source.begin() + before, passage.source.end() - after);
    const std::u32string reply =
        decodeUtf8(script(transcript.sources.emplace_back(tokenizer.decode(text))));
    Outcome outcome;
    outcome.tokens.assign(reply.begin(), reply.end());
    return outcome;
  };
  return follow(method.plan({.text = line, .spans = {}}), 0, search);
}

} // namespace heddle::runtime::fake
