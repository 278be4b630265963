#pragma once

#include "runtime/pipeline/SentenceMethod.h"
#include "runtime/text/Utf8.h"

#include <set>

/// Runs the rules for raw text around a model that is a function from text to text.
namespace heddle::runtime::fake {

/// A token for each character. It knows printable Latin-1 but for { } and Ö, and reads ³ as 3.
class CharacterCodec final : public Codec {
public:
  static constexpr Token end = 1, unknown = 2, size = 256;

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    Sequence tokens;
    for (const char32_t c : decodeUtf8(text)) {
      const bool known =
          ((c >= U' ' && c <= U'~') || (c > 0xa0 && c < size)) && !isOneOf(c, U"{}Ö");
      tokens.push_back(!known ? unknown : static_cast<Token>(c == U'³' ? U'3' : c));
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

using Script = std::function<std::string(std::string source)>;

struct Transcript {
  std::string text;
  /// All that the model was given, in order.
  std::vector<std::string> sources;
  std::set<std::string> notices;
};

inline Transcript runScript(std::string line, const Script &script, std::string_view pair = "",
                            int maxLength = 0) {
  static const Tokenizer tokenizer({.afterSource = {CharacterCodec::end}},
                                   std::make_unique<CharacterCodec>());
  static const Coverage coverage(tokenizer);
  heddle_program program{};
  program.vocabulary[HEDDLE_SOURCE] = CharacterCodec::size;
  program.max_length = 1024;
  const SentenceMethod method(program, tokenizer, coverage, LanguagePair::named(pair), maxLength);

  Transcript transcript;
  for (Passages rest = method.plan(std::move(line)); !rest.empty(); rest.pop_front()) {
    const Passage &passage = rest.front();
    if (passage.isFinal()) {
      transcript.text += passage.alternatives.front().text;
      for (const Notice &notice : passage.notices)
        transcript.notices.insert(notice.code());
      continue;
    }
    transcript.sources.push_back(
        tokenizer.decode({passage.source.data(), passage.source.size() - 1}));
    Outcome outcome;
    outcome.tokens = tokenizer.encodeBare(script(transcript.sources.back()));
    std::erase(outcome.tokens, passage.constraints.banned);
    const int limit = maxLength > 0 ? maxLength : passage.constraints.maxLength;
    if (std::ssize(outcome.tokens) >= limit) {
      outcome.tokens.resize(limit);
      outcome.ending = Ending::LengthLimit;
    }
    rest.splice(std::next(rest.begin()), passage.resume(outcome));
  }
  return transcript;
}

} // namespace heddle::runtime::fake
