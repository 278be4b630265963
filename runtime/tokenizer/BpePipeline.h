// What a byte-pair tokenizer does to text before and after its merges. The terms are those of the
// `tokenizers` library, whose components the frontend reduces to these few steps.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// How SentencePiece writes a space, which so begins a word.
inline constexpr char32_t wordMark = U'▁';

/// Rewrites a stretch of text, or splits it into several.
struct TextStep {
  enum class Kind : std::uint8_t {
    /// These give the text one of Unicode's normal forms.
    Nfc,
    Nfd,
    Nfkc,
    /// Replaces each match of `pattern` with `text`.
    Replace,
    /// Puts `text` in front.
    Prepend,
    /// Puts `text` in front, unless it is there already.
    PrependIfAbsent,
    /// Does the same, but only to the stretch that the whole text begins with.
    PrependToFirstIfAbsent,
    /// These split at each match of `pattern`. Their names say what becomes of the match.
    SplitRemoved,
    SplitIsolated,
    SplitMergedWithPrevious,
    SplitMergedWithNext,
    SplitContiguous,
  };

  bool operator==(const TextStep &) const = default;

  Kind kind = Kind::Nfc;
  /// The pattern is in the syntax of PCRE2.
  std::u32string pattern = {}, text = {};
  /// Whether a split takes what lies between the matches for the matches.
  bool inverts = false;
};

struct BpePipeline {
  /// What decoding removes from the start of a text, to undo the space that encoding put there.
  enum class Trimming : std::uint8_t { Nothing, OneSpace, MarksOfFirstToken };

  /// GPT-2's, which only splits the text into words that each take the one space before them.
  static BpePipeline gpt2() {
    return {.preTokenizer = {{.kind = TextStep::Kind::SplitIsolated,
                              .pattern = UR"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+)"
                                         UR"(| ?[^\p{White_Space}\p{L}\p{N}]+)"
                                         UR"(|\p{White_Space}+(?!\P{White_Space}))"
                                         UR"(|\p{White_Space}+)"}}};
  }

  bool operator==(const BpePipeline &) const = default;

  /// These steps come first, and do not split. Some added tokens are looked for in their result.
  std::vector<TextStep> normaliser = {};
  /// These steps give the words. No token reaches from one word into another.
  std::vector<TextStep> preTokenizer = {};
  /// Whether a word that is in the vocabulary is one token, whatever the merges would make of it.
  bool ignoresMerges = false;
  /// Whether a character outside the vocabulary becomes the tokens of its bytes, such as <0xE2>.
  bool fallsBackToBytes = false;
  /// Whether a run of unknown characters is one token.
  bool fusesUnknown = false;
  Trimming trimming = Trimming::Nothing;
};

} // namespace heddle::runtime
