// What a model is for. The frontend chooses a Task, the compiler emits it as a `heddle_task`, and
// the runtime reads it back. runtime/Program.h says what each field means.
#pragma once

#include "runtime/support/Sequence.h"

#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// What goes around a text.
struct Frame {
  /// The frame of a model whose tokenizer asks for none.
  static Frame plain(bool hasSource, Token startToken, Token endToken);

  /// A copy that has these tokens in the places of HEDDLE_SOURCE_TAG and HEDDLE_TARGET_TAG.
  [[nodiscard]] Frame withTags(Token source, Token target) const;

  bool operator==(const Frame &) const = default;

  std::string prefix = {}, suffix = {};
  Sequence beforeSource = {}, afterSource = {}, beforeTarget = {};
  Token firstToken = noToken;
};

/// A language as one model knows it.
struct ModelLanguage {
  bool operator==(const ModelLanguage &) const = default;

  std::string name = {}, alias = {}, code = {};
  Token tag = noToken;
  std::string missingLetters = {};
};

/// One direction of translation. For a model that has no pairs, the languages are empty.
struct Pair {
  /// As users write it, such as "en-zho_Hant"; or nothing.
  [[nodiscard]] std::string name() const;
  /// The codes of its languages, such as "en-zh"; or nothing.
  [[nodiscard]] std::string codes() const;

  ModelLanguage source = {}, target = {};
  /// It has the tags of those languages in their places.
  Frame frame = {};
};

struct Task {
  static Task of(const heddle_program &program);

  [[nodiscard]] Pair pair(const heddle_pair &indices) const;
  [[nodiscard]] Pair defaultPair() const;
  /// The pair that a user's `name` picks, or the default one if that is empty. Case does not count,
  /// and a language may go by any of its codes. Throws Error, which lists the right names.
  [[nodiscard]] Pair findPair(std::string_view name) const;
  /// The names of all pairs, or of the languages if any two of many make a pair.
  [[nodiscard]] std::string listPairs() const;

  heddle_input input = HEDDLE_INPUT_TOKEN_IDS;
  bool translates = true;
  std::vector<ModelLanguage> languages = {};
  std::vector<Frame> frames = {};
  std::vector<heddle_pair> pairs = {};
  std::string addedCharacters = {};
  Sequence stopTokens = {}, banned = {};
  heddle_generation generation = noRules;
  heddle_alignment alignment = {};
};

} // namespace heddle::runtime
