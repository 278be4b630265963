#include "runtime/text/Tokenizer.h"

#include "runtime/core/Error.h"

#include <fmt/ranges.h>
#include <sentencepiece_processor.h>

#include <algorithm>
#include <charconv>
#include <iterator>

namespace heddle::runtime {
namespace {

class SentencePieceTokenizer final : public Tokenizer {
public:
  explicit SentencePieceTokenizer(const heddle_program &program)
      : prefix(asText(program.prefix)), endToken(static_cast<Token>(program.end_token)) {
    check(processor.LoadFromSerializedProto(asText(program.tokenizer)), "load");
  }

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    Sequence tokens = encodeBare(std::string(prefix).append(text));
    tokens.push_back(endToken);
    return tokens;
  }

  [[nodiscard]] Sequence encodeBare(std::string_view text) const override {
    Sequence tokens;
    check(processor.Encode(text, &tokens), "encode");
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    // A vocabulary may go on past the pieces, with sentinels and padding that have no text.
    Sequence pieces;
    std::ranges::copy_if(tokens, std::back_inserter(pieces),
                         [&](Token token) { return token < processor.GetPieceSize(); });
    std::string text;
    check(processor.Decode(pieces, &text), "decode");
    return text;
  }

  [[nodiscard]] Token unknownToken() const override { return processor.unk_id(); }

private:
  static void check(const sentencepiece::util::Status &status, std::string_view action) {
    if (!status.ok())
      throw Error("the model's tokenizer failed to {}: {}", action, status.message());
  }

  sentencepiece::SentencePieceProcessor processor;
  std::string_view prefix;
  Token endToken;
};

class IdTokenizer final : public Tokenizer {
public:
  explicit IdTokenizer(const heddle_program &program)
      : endToken(static_cast<Token>(program.end_token)) {}

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    Sequence tokens = encodeBare(text);
    tokens.push_back(endToken);
    return tokens;
  }

  [[nodiscard]] Sequence encodeBare(std::string_view text) const override {
    constexpr std::string_view spaces = " \t\r\v\f";
    Sequence tokens;
    for (auto begin = text.find_first_not_of(spaces); begin != std::string_view::npos;) {
      const auto end = text.find_first_of(spaces, begin);
      tokens.push_back(parse(text.substr(begin, end - begin)));
      begin = text.find_first_not_of(spaces, end);
    }
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    return fmt::format("{}", fmt::join(tokens, " "));
  }

private:
  static Token parse(std::string_view word) {
    Token token = 0;
    const char *end = std::to_address(word.end());
    const auto parsed = std::from_chars(std::to_address(word.begin()), end, token);
    if (parsed.ec != std::errc() || parsed.ptr != end)
      throw Error("'{:.40}' is not a token id; this model has no tokenizer, and reads numbers "
                  "separated by spaces",
                  word);
    return token;
  }

  Token endToken;
};

} // namespace

std::unique_ptr<Tokenizer> Tokenizer::create(const heddle_program &program) {
  if (program.tokenizer.size == 0)
    return std::make_unique<IdTokenizer>(program);
  return std::make_unique<SentencePieceTokenizer>(program);
}

} // namespace heddle::runtime
