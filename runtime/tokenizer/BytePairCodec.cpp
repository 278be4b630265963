// The tokenizers that follow a pipeline of the `tokenizers` library: text is normalised and split
// into words, and the bytes or the characters of each word are merged.
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/Merging.h"
#include "runtime/tokenizer/TextSteps.h"

#include <array>
#include <map>
#include <utility>

namespace heddle::runtime {
namespace {

/// A token for each byte, or noToken.
using ByteTokens = std::array<Token, 256>;

class BytePairCodec : public Codec {
public:
  explicit BytePairCodec(const Lexicon &lexicon)
      : lexicon(lexicon), normaliser(lexicon.pipeline.normaliser),
        preTokenizer(lexicon.pipeline.preTokenizer) {
    for (std::size_t byte = 0; byte < spelledBytes.size(); ++byte)
      spelledBytes[byte] = findKnown(std::string(1, static_cast<char>(byte)));
  }

  [[nodiscard]] Sequence encode(std::string_view text) const final { return encodePart(text, {}); }

  [[nodiscard]] Sequence encodePart(std::string_view text, TextPart part) const final {
    Sequence tokens;
    Merger merger(lexicon.merges);
    const TextSteps::Consumer appendWord = [&](Text word) {
      const Token whole = lexicon.pipeline.ignoresMerges ? findKnown(encodeUtf8(word)) : noToken;
      if (whole != noToken)
        return tokens.push_back(whole);
      const std::size_t begin = tokens.size();
      appendSymbols(word, tokens);
      merger.mergeFrom(begin, tokens);
    };
    const auto appendWords = [&](Text normal) {
      preTokenizer.run(normal, part.isFirst, appendWord);
    };
    if (part.isNormalised)
      appendWords(decodeUtf8(text));
    else
      normaliser.run(decodeUtf8(text), part.isFirst, appendWords);
    return tokens;
  }

  [[nodiscard]] std::string normalise(std::string_view text) const final {
    std::string result;
    normaliser.run(decodeUtf8(text), /*isFirst=*/true,
                   [&](Text normal) { result = encodeUtf8(normal); });
    return result;
  }

protected:
  /// Appends the tokens that `word` has before any merge.
  virtual void appendSymbols(Text word, Sequence &tokens) const = 0;

  /// The token that is spelled so, or noToken.
  [[nodiscard]] Token findKnown(std::string_view spelling) const {
    const Token token = lexicon.find(spelling);
    return token == lexicon.unknown ? noToken : token;
  }

  Lexicon lexicon;
  /// The tokens whose whole spelling is one byte.
  ByteTokens spelledBytes{};

private:
  TextSteps normaliser, preTokenizer;
};

class MergedBytes final : public BytePairCodec {
public:
  using BytePairCodec::BytePairCodec;

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    std::string text;
    for (const Token token : tokens)
      text += lexicon.spelling(token);
    repairUtf8(text); // A token may be part of a character.
    return text;
  }

private:
  void appendSymbols(Text word, Sequence &tokens) const override {
    // The frontend lets a vocabulary lack only bytes that no visible character has.
    for (const unsigned char byte : encodeUtf8(word))
      if (spelledBytes[byte] != noToken)
        tokens.push_back(spelledBytes[byte]);
  }
};

class MergedCharactersOrBytes final : public BytePairCodec {
public:
  explicit MergedCharactersOrBytes(const Lexicon &tables) : BytePairCodec(tables) {
    fallbackBytes.fill(noToken);
    for (int byte = 0; lexicon.pipeline.fallsBackToBytes && byte < 256; ++byte) {
      fallbackBytes[byte] = findKnown(fallbackSpelling(byte));
      if (fallbackBytes[byte] != noToken)
        byteOfToken[fallbackBytes[byte]] = static_cast<char>(byte);
    }
    // Such a token stands for its normalised text, which may begin with a word's mark.
    for (const AddedToken &added : lexicon.added)
      if (added.normalised)
        normalisedSpellings[added.token] = normalise(lexicon.spelling(added.token));
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    const BpePipeline::Trimming trimming = lexicon.pipeline.trimming;
    std::u32string text;
    std::string bytes;
    bool isFirst = true;
    for (const Token token : tokens) {
      const std::string_view spelling = spellingOf(token);
      if (spelling.empty())
        continue;
      if (const auto byte = byteOfToken.find(token); byte != byteOfToken.end()) {
        bytes += byte->second;
      } else {
        std::u32string piece = decodeUtf8(spelling);
        if (isFirst && trimming == BpePipeline::Trimming::MarksOfFirstToken)
          std::erase(piece, wordMark);
        std::ranges::replace(piece, wordMark, U' ');
        text.append(charactersOf(std::exchange(bytes, {}))).append(piece);
      }
      isFirst = false;
    }
    text += charactersOf(bytes);
    if (trimming == BpePipeline::Trimming::OneSpace && text.starts_with(U' '))
      text.erase(0, 1);
    std::string result = encodeUtf8(text);
    repairUtf8(result); // One of the bytes may be NUL.
    return result;
  }

  [[nodiscard]] Token unknownToken() const override { return lexicon.unknown; }
  [[nodiscard]] Token pieceToken(std::string_view piece) const override { return findKnown(piece); }

private:
  /// The text of a run of byte tokens. If any of it is ill-formed, each byte becomes U+FFFD.
  static std::u32string charactersOf(const std::string &bytes) {
    std::u32string characters = decodeUtf8(bytes);
    return encodeUtf8(characters) == bytes ? characters : std::u32string(bytes.size(), U'\ufffd');
  }

  [[nodiscard]] std::string_view spellingOf(Token token) const {
    if (token != noToken && token == lexicon.unknown)
      return "⁇";
    const auto normalised = normalisedSpellings.find(token);
    return normalised == normalisedSpellings.end() ? lexicon.spelling(token) : normalised->second;
  }

  void appendSymbols(Text word, Sequence &tokens) const override {
    const std::size_t begin = tokens.size();
    const auto hasToken = [&](unsigned char byte) { return fallbackBytes[byte] != noToken; };
    for (const char32_t c : word) {
      const std::string bytes = encodeUtf8({&c, 1});
      if (const Token token = bytes.size() == 1 ? spelledBytes[c] : findKnown(bytes);
          token != noToken) {
        tokens.push_back(token);
      } else if (std::ranges::all_of(bytes, hasToken)) {
        for (const unsigned char byte : bytes)
          tokens.push_back(fallbackBytes[byte]);
      } else if (!lexicon.pipeline.fusesUnknown || tokens.size() == begin ||
                 tokens.back() != lexicon.unknown) {
        tokens.push_back(lexicon.unknown);
      }
    }
  }

  /// The tokens from <0x00> to <0xFF>, and the way back from them.
  ByteTokens fallbackBytes{};
  std::map<Token, char> byteOfToken;
  std::map<Token, std::string> normalisedSpellings;
};

} // namespace

std::unique_ptr<Codec> createBytePairCodec(const Lexicon &lexicon) {
  if (lexicon.scheme == Lexicon::Scheme::MergedBytes)
    return std::make_unique<MergedBytes>(lexicon);
  return std::make_unique<MergedCharactersOrBytes>(lexicon);
}

} // namespace heddle::runtime
