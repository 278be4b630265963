// Finds the tokens that were added to a vocabulary after it was learnt.
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"

#include <map>
#include <set>

namespace heddle::runtime {
namespace {

/// Added tokens by their text.
class AddedTokenFinder {
public:
  /// For SentencePiece with a vocab.json, transformers ends a word only at a space.
  explicit AddedTokenFinder(const Lexicon &lexicon)
      : wordsEndAtSpaces(lexicon.scheme == Lexicon::Scheme::SpelledPieces) {}

  void add(std::u32string text, const AddedToken &token) {
    if (text.empty())
      return;
    lengths.insert(text.size());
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
      if (added.singleWord && (isInWord(at(text, begin - 1)) || isInWord(at(text, next))))
        continue;
      const Text before = text.substr(done, begin - done);
      encodeRest(added.stripsLeft ? before.substr(0, skipBack(before, before.size(), isSpace))
                                  : before,
                 true);
      output.push_back(added.token);
      done = next = added.stripsRight ? skip(text, next, isSpace) : next;
    }
    encodeRest(text.substr(done), false);
  }

private:
  using Tokens = std::map<std::u32string, AddedToken, std::less<>>;

  [[nodiscard]] bool isInWord(char32_t c) const {
    return wordsEndAtSpaces ? c != 0 && c != U' ' : isAlphanumeric(c) || isMark(c) || c == U'_';
  }

  [[nodiscard]] Tokens::const_iterator longestPrefix(Text text) const {
    for (const std::size_t length : lengths)
      if (const auto found = tokens.find(text.substr(0, length)); found != tokens.end())
        return found;
    return tokens.end();
  }

  bool wordsEndAtSpaces;
  Tokens tokens;
  std::set<std::size_t, std::greater<>> lengths;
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
    Sequence tokens;
    const auto encodePlain = [&](Text plain, bool precedesAdded) {
      std::ranges::copy(base->encode(encodeUtf8(plain)), std::back_inserter(tokens));
      if (precedesAdded && loneSpace != noToken && isSpace(at(plain, plain.size() - 1)))
        tokens.push_back(loneSpace);
    };
    verbatim.split(decodeUtf8(text), tokens, [&](Text part, bool precedesAdded) {
      if (normalised.empty())
        return encodePlain(part, precedesAdded);
      normalised.split(
          decodeUtf8(base->normalise(encodeUtf8(part))), tokens,
          [&](Text plain, bool isInner) { encodePlain(plain, isInner || precedesAdded); });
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
