#include "runtime/tokenizer/Codec.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Merging.h"

#include <fmt/ranges.h>
#include <sentencepiece_processor.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

namespace heddle::runtime {
namespace {

class SentencePieceCodec : public Codec {
public:
  explicit SentencePieceCodec(const Lexicon &lexicon) : lexicon(lexicon) {
    check(processor.LoadFromSerializedProto(lexicon.sentencePiece), "load");
  }

protected:
  static void check(const sentencepiece::util::Status &status, std::string_view action) {
    if (!status.ok())
      throw Error("the model's tokenizer failed to {}: {}", action, status.message());
  }

  /// Applies SentencePiece's map of characters, but not its treatment of spaces.
  [[nodiscard]] std::string mapCharacters(std::string_view text) const {
    std::string normal;
    check(processor.Normalize(text, &normal), "normalise");
    std::u32string mapped = decodeUtf8(normal);
    std::ranges::replace(mapped, wordMark, U' ');
    if (!text.starts_with(' '))
      mapped.erase(0, mapped.find_first_not_of(U' '));
    if (text.ends_with(' ') && !mapped.ends_with(U' '))
      mapped += U' ';
    return encodeUtf8(mapped);
  }

  Lexicon lexicon;
  sentencepiece::SentencePieceProcessor processor;
};

class NumberedPieces final : public SentencePieceCodec {
public:
  using SentencePieceCodec::SentencePieceCodec;

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    Sequence tokens;
    check(processor.Encode(text, &tokens), "encode");
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    // A vocabulary may go on past the pieces, with sentinels and padding that have no text.
    // Only added tokens have a spelling here, and SentencePiece copies what is not its own.
    std::vector<std::string_view> pieces;
    for (const Token token : tokens) {
      if (const std::string_view added = lexicon.spelling(token); !added.empty())
        pieces.push_back(added);
      else if (token >= 0 && token < processor.GetPieceSize())
        pieces.emplace_back(processor.IdToPiece(token));
    }
    std::string text;
    check(processor.Decode(pieces, &text), "decode");
    repairUtf8(text); // A piece that stands for a byte may be NUL.
    return text;
  }

  [[nodiscard]] Token unknownToken() const override { return processor.unk_id(); }

  [[nodiscard]] Token pieceToken(std::string_view piece) const override {
    const Token token = processor.PieceToId(piece);
    return processor.IsUnknown(token) || processor.IsControl(token) ? noToken : token;
  }

  [[nodiscard]] std::string normalise(std::string_view text) const override {
    return mapCharacters(text);
  }
};

class SpelledPieces : public SentencePieceCodec {
public:
  using SentencePieceCodec::SentencePieceCodec;

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    std::vector<std::string> pieces;
    check(processor.Encode(text, &pieces), "encode");
    Sequence tokens;
    for (const std::string &piece : pieces)
      tokens.push_back(lexicon.find(piece));
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const final {
    std::vector<std::string_view> pieces;
    for (const Token token : tokens)
      pieces.push_back(token == lexicon.unknown ? processor.IdToPiece(processor.unk_id())
                                                : lexicon.spelling(token));
    std::erase(pieces, "");
    std::string joined;
    check(processor.Decode(pieces, &joined), "decode");

    // SentencePiece copies the pieces that are not its own, marks and all.
    std::u32string text = decodeUtf8(joined);
    std::ranges::replace(text, wordMark, U' ');
    text.erase(text.find_last_not_of(U' ') + 1);
    return encodeUtf8(text.erase(0, text.find_first_not_of(U' ')));
  }

  [[nodiscard]] Token unknownToken() const final { return lexicon.unknown; }

  [[nodiscard]] Token pieceToken(std::string_view piece) const final {
    const Token token = lexicon.find(piece);
    return token == lexicon.unknown ? noToken : token;
  }
};

class MergedCharacters final : public SpelledPieces {
public:
  using SpelledPieces::SpelledPieces;

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    std::string normal;
    check(processor.Normalize(text, &normal), "normalise");
    Sequence tokens;
    Merger merger(lexicon.merges);
    std::size_t wordBegin = 0;
    for (const char32_t c : decodeUtf8(normal)) {
      if (c == wordMark) {
        merger.mergeFrom(wordBegin, tokens);
        wordBegin = tokens.size();
      }
      const Token token = lexicon.find(encodeUtf8({&c, 1}));
      if (token != lexicon.unknown || tokens.size() == wordBegin || tokens.back() != token)
        tokens.push_back(token);
    }
    merger.mergeFrom(wordBegin, tokens);
    return tokens;
  }

  [[nodiscard]] std::string normalise(std::string_view text) const override {
    return mapCharacters(text);
  }
};

class WrittenIds final : public Codec {
public:
  [[nodiscard]] Sequence encode(std::string_view text) const override {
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
};

std::unique_ptr<Codec> codecOfScheme(const Lexicon &lexicon) {
  switch (lexicon.scheme) {
  case Lexicon::Scheme::SpelledPieces:
    return std::make_unique<SpelledPieces>(lexicon);
  case Lexicon::Scheme::MergedCharacters:
    return std::make_unique<MergedCharacters>(lexicon);
  case Lexicon::Scheme::MergedBytes:
  case Lexicon::Scheme::MergedCharactersOrBytes:
    return createBytePairCodec(lexicon);
  case Lexicon::Scheme::NumberedPieces:
    break;
  }
  return std::make_unique<NumberedPieces>(lexicon);
}

} // namespace

std::unique_ptr<Codec> Codec::create(std::string_view packed) {
  if (packed.empty())
    return std::make_unique<WrittenIds>();
  const Lexicon lexicon = Lexicon::unpack(packed);
  std::unique_ptr<Codec> codec = codecOfScheme(lexicon);
  return lexicon.added.empty() ? std::move(codec) : withAddedTokens(std::move(codec), lexicon);
}

} // namespace heddle::runtime
