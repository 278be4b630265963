// Finds the tokens that were added to a vocabulary after it was learnt.
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"

#include <map>

namespace heddle::runtime {
namespace {

/// Added tokens by their text.
class AddedTokenFinder {
public:
  /// For SentencePiece with a vocab.json, transformers ends a word only at a space.
  explicit AddedTokenFinder(const Lexicon &lexicon)
      : wordsEndAtSpaces(lexicon.scheme == Lexicon::Scheme::SpelledPieces) {}

  void add(std::u32string text, const AddedToken &token) {
    if (!text.empty())
      tokens.emplace(std::move(text), token);
  }

  [[nodiscard]] bool empty() const { return tokens.empty(); }

  /// Appends the added tokens of `text` to `output`. It calls `encodeRest` with each stretch
  /// between them, and with whether an added token follows that stretch.
  template <class EncodeRest>
  void split(Text text, Sequence &output, const EncodeRest &encodeRest) const {
    std::size_t done = 0;
    for (std::size_t next = 0; next < text.size();) {
      const auto found = longestPrefix(text.substr(next));
      if (found == tokens.end()) {
        ++next;
        continue;
      }
      const AddedToken &added = found->second;
      const std::size_t begin = next;
      next += found->first.size();
      if (added.singleWord && (isInWord(text, begin - 1) || isInWord(text, next)))
        continue;
      const Text before = text.substr(done, begin - done);
      encodeRest(added.stripsLeft ? before.substr(0, skipBack(before, before.size(), isWhiteSpace))
                                  : before,
                 true);
      output.push_back(added.token);
      done = next = added.stripsRight ? skip(text, next, isWhiteSpace) : next;
    }
    encodeRest(text.substr(done), false);
  }

private:
  using Tokens = std::map<std::u32string, AddedToken, std::less<>>;

  /// Unicode's White_Space, which leaves out the separators from U+001C to U+001F.
  static bool isWhiteSpace(char32_t c) { return isSpace(c) && (c < 0x1c || c > 0x1f); }

  [[nodiscard]] bool isInWord(Text text, std::size_t index) const {
    static const Regex wordCharacter(UR"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}])");
    return index < text.size() &&
           (wordsEndAtSpaces ? text[index] != U' ' : wordCharacter.lengthAt(text, index) > 0);
  }

  [[nodiscard]] Tokens::const_iterator longestPrefix(Text text) const {
    // The last token that does not sort after the text is its longest prefix, if it is a prefix at
    // all. Otherwise no prefix is longer than what the two have in common.
    while (!text.empty()) {
      auto found = tokens.upper_bound(text);
      if (found == tokens.begin())
        break;
      if (text.starts_with((--found)->first))
        return found;
      text = Text(text.begin(), std::ranges::mismatch(text, found->first).in1);
    }
    return tokens.end();
  }

  bool wordsEndAtSpaces;
  Tokens tokens;
};

class CodecWithAddedTokens final : public Codec {
public:
  CodecWithAddedTokens(std::unique_ptr<Codec> inner, const Lexicon &lexicon)
      : base(std::move(inner)),
        loneSpace(lexicon.scheme == Lexicon::Scheme::MergedCharacters ? base->pieceToken("▁")
                                                                      : noToken),
        verbatim(lexicon), normalised(lexicon) {
    for (const AddedToken &added : lexicon.added) {
      const std::string_view text = lexicon.spelling(added.token);
      if (added.normalised)
        normalised.add(decodeUtf8(base->normalise(text)), added);
      else
        verbatim.add(decodeUtf8(text), added);
    }
  }

  [[nodiscard]] Sequence encode(std::string_view text) const override {
    return encodePart(text, {});
  }

  [[nodiscard]] Sequence encodePart(std::string_view text, TextPart part) const override {
    Sequence tokens;
    const auto encodePlain = [&](Text plain, bool isNormalised, bool precedesAdded) {
      // Any stretch but the first has an added token before it.
      const TextPart own{.isFirst = part.isFirst && tokens.empty(), .isNormalised = isNormalised};
      std::ranges::copy(base->encodePart(encodeUtf8(plain), own), std::back_inserter(tokens));
      if (precedesAdded && loneSpace != noToken && isSpace(at(plain, plain.size() - 1)))
        tokens.push_back(loneSpace);
    };
    verbatim.split(decodeUtf8(text), tokens, [&](Text stretch, bool precedesAdded) {
      if (normalised.empty())
        return encodePlain(stretch, /*isNormalised=*/false, precedesAdded);
      normalised.split(decodeUtf8(base->normalise(encodeUtf8(stretch))), tokens,
                       [&](Text plain, bool isInner) {
                         encodePlain(plain, /*isNormalised=*/true, isInner || precedesAdded);
                       });
    });
    return tokens;
  }

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const override {
    return base->decode(tokens);
  }
  [[nodiscard]] Token unknownToken() const override { return base->unknownToken(); }
  [[nodiscard]] Token pieceToken(std::string_view piece) const override {
    return base->pieceToken(piece);
  }

private:
  std::unique_ptr<Codec> base;
  /// The token for a space before an added token, in the scheme that keeps such a space.
  Token loneSpace;
  AddedTokenFinder verbatim, normalised;
};

} // namespace

std::unique_ptr<Codec> withAddedTokens(std::unique_ptr<Codec> base, const Lexicon &lexicon) {
  return std::make_unique<CodecWithAddedTokens>(std::move(base), lexicon);
}

} // namespace heddle::runtime
